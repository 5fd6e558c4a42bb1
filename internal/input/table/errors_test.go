package table

import (
	"fmt"
	"strings"
	"testing"
)

func readRecords(s *Sheet) (any, error) {
	m, err := s.ReadRecords(ByName)
	if err == nil {
		err = m.AlignRows(nil)
	}
	if err != nil {
		return nil, err
	}
	return m.Values, nil
}

func TestEmptyRowsShiftNoValue(t *testing.T) {
	assertReadCases(t, []readCase{
		{"v\n10\n\"\"\n30", "!t.csv:3: the row is empty"},
		{"v\r\n\"\"\r\n20\r\n30", "!t.csv:2: the row is empty"},
		{"v\n10\n20\n\"\"\n", "!t.csv:4: the row is empty"},
		{"\"\"\n20\n30", "!t.csv:1: the row is empty"},
		{"v\n10\n\n30\n40", "!t.csv:3: the row is empty"},
		{"a,b\n7,5\n,\n3,4\n9,9", "!t.csv:3: the row is empty"},
		{"a,b\n7,5\n\n3,4\n9,9\n,\n", "[7 5 3 4 9 9]"},
		{"v\n\n10\n\n20\n\n30\n\n", "[10 20 30]"},
		{"v\n10\n# a comment\n30\n\n\n", "[10 30]"},
		{"name,v\na,10\n,\nb,30\nc,5", "[10 30 5]"},
	}, readRecords)
}

func TestFirstValueWithUnitIsNoHeading(t *testing.T) {
	for _, first := range []string{"$10", "10 MW", "10MW", "€ 10", "10 €", "-$10", "USD 10", "~10", "10*", "10 widgets", "10 $/MWh", "2000 MW"} {
		assertReadCases(t, []readCase{{first + "\n20\n30", "!t.csv:1"}, {"v\n" + first + "\n20\n30", "!t.csv:2"}}, readRecords)
	}
	assertReadCases(t, []readCase{
		{"$10,$15\n20,5.5\n30,1", "!may be a value"},
		{"$10,20,30", "!may be a value"},
		{"north,$10\nsouth,20", "!may be a value"},
		{"cost,capacity\n$10,5\n$20,6", "!may be a value"},
		{"2030 demand\n20\n30", "[20 30]"},
		{"p1\n20\n30", "[20 30]"},
		{"cost ($)\n20\n30", "[20 30]"},
		{"8am,20\n9am,30", "[20 30]"},
	}, readRecords)
	assertReadCases(t, []readCase{{",$10,$20\n$10,7,5\n$20,3,4", "2x2 [7 5 3 4] [$10 $20] [$10 $20]"}}, describeMatrix)
}

func TestIndexColumnsAreNotData(t *testing.T) {
	assertReadCases(t, []readCase{
		{"hour,load\n22,7\n23,5\n0,9\n1,4", "[7 5 9 4]"},
		{"Hour of day,load\n1,7\n2,5\n1,9\n2,4", "[7 5 9 4]"},
		{"day,hour,load\n1,0,7\n1,1,5\n2,0,9\n2,1,4", "[7 5 9 4]"},
		{"year,month,day,load\n2024,1,31,7\n2024,2,1,5\n2024,2,2,9", "[7 5 9]"},
		{"t,load\n0,7\n1,5\n2,9\n0,4", "[7 5 9 4]"},
		{"time (h),load\n0,7\n0.5,5\n1,9", "[7 5 9]"},
		{",hour,load\n0,23,7\n1,0,5\n2,1,9", "[7 5 9]"},
		{",load\n0,10.0\n1,20.0\n2,30.0", "[10 20 30]"},
		{",load\n4,10\n0,20\n7,30", "[10 20 30]"},
		{"Unnamed: 0,load\n0,10\n1,20\n2,30", "[10 20 30]"},
		{"time,cost\n5,7\n3,5\n8,9", "[5 7 3 5 8 9]"},
		{"day,night\n5,7\n3,5\n8,9", "[5 7 3 5 8 9]"},
		{"hour,load\n5,7\n3,5\n8,9\n4,1", "!out of order"},
		{"player,c\n2,7\n1,5\n3,9", "!numbered out of order"},
	}, readRecords)
}

func TestAggregateRowsAreRefused(t *testing.T) {
	readNames := func(s *Sheet) (any, error) {
		columns, err := s.ReadColumns()
		if err != nil {
			return nil, err
		}
		return columns.All()[0].Texts(), nil
	}
	for _, last := range []string{"Total:,4", "TOTAL (MW),5", "Sub-total,4", "Grand Total,4", "Average,2", "Mean:,2.0", "Avg.,2", "Total cost,4", "All firms,4", ",4"} {
		assertReadCases(t, []readCase{{"name,c\nnorth,1\nsouth,3\n" + last, "!t.csv:4"}}, readNames)
		assertReadCases(t, []readCase{{"name,c\nnorth,1\nsouth,3\n" + last, "!t.csv:4"}}, readRecords)
	}
	assertReadCases(t, []readCase{
		{"name,c\na,1\nb,3\nNorth total,4\nc,7", "!t.csv:4"},
		{"name,c\nTotal,4\na,1\nb,3", "!t.csv:2"},
		{"id,name,c\n1,a,1\n2,b,3\n,Total,4", "!t.csv:4"},
		{"name,c\na,1\nb,1\nc,2\nAverage,1.33", "!t.csv:5"},
		{"name,c\nlow,1\naverage,2\nhigh,3", "[low average high]"},
		{"name,c\nShell,1\nTotal,2\nBP,7", "[Shell Total BP]"},
		{"name,firm,c\na,Shell,1\nb,BP,3\nc,Total,5", "[a b c]"},
		{"name,c\nShell,1\nBP,3\nTotalEnergies,4", "[Shell BP TotalEnergies]"},
	}, readNames)
	assertReadCases(t, []readCase{
		{",L,R,Average\nU,7,5,6\nD,3,4,3.5", "!sums or averages"},
		{",Nice,Mean\nNice,3,0\nMean,5,1", "2x2 [3 0 5 1] [Nice Mean] [Nice Mean]"},
	}, describeMatrix)
}

func TestRowsAreAlignedByName(t *testing.T) {
	assertReadCases(t, []readCase{
		{"name,c\nSouth,3\nnorth,1", "[1 3] []"},
		{"id,c\n20,3\n10,1", "[1 3] [t.csv: columns that label the rows, and are not data: \"id\"]"},
		{"c,name\n3,south\n1,north", "[1 3] []"},
		{"fuel,name,c,note\ngas,south,3,x\noil,north,1,y", `[1 3] [t.csv: ignored columns: "note"]`},
		{"south,3\neast,9\nnorth,1", "[1 3] [t.csv: ignored rows, which name no player: east]"},
		{"a,3\nb,1", "[3 1] [t.csv: the labels (a, b) are not the players' names, so the rows are taken in the order written]"},
		{"suoth,3\nnorth,1", `!no row is labelled "south"; did you mean "suoth"?`},
		{"south,3\nnorth,1\nsouth,4", `!t.csv:3: column 2: the label "south" is used twice`},
	}, func(s *Sheet) (any, error) {
		m, err := s.ReadRecords(ByName)
		if err == nil {
			err = m.AlignRows([][]string{{"north", "south"}, {"10", "20"}})
		}
		if err != nil {
			return nil, err
		}
		return fmt.Sprint(m.Values, m.Notices()), nil
	})
}

func TestIgnoredColumnsAndRowsAreListed(t *testing.T) {
	assertReadCases(t, []readCase{
		{"a,empty\n1,\n2,", ""},
		{",a\n0,5\n1,7", ""},
		{"a,b,,c\n1,2,3,x", `t.csv: ignored columns: "b", "c", column 3 (no name)`},
		{"Fleet\na,b\n1,\n# 2,3\n4,", `t.csv: ignored lines, which start with "# ": 4|t.csv: ignored rows above the table: "Fleet"`},
		{"a\nJos\xe9", "!t.csv:2:4: this character is not encoded as UTF-8"},
		{"# Jos\xe9\na\n1", ""},
	}, func(s *Sheet) (any, error) {
		columns, err := s.ReadColumns()
		if err == nil {
			_, err = columns.ParseNumbers("a")
		}
		if err != nil {
			return nil, err
		}
		return strings.Join(columns.Notices(), "|"), nil
	})
}
