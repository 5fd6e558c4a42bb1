package table

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"example.com/settle.git/game"
)

// readCase is a file and its expected result. One that starts with "!" is part of an error.
type readCase struct{ file, expected string }

func assertReadCases(t *testing.T, cases []readCase, read func(*Sheet) (any, error)) {
	t.Helper()
	for _, r := range cases {
		assertReadResult(t, "t.csv", []byte(r.file), r.expected, read)
	}
}

func assertReadResult(t *testing.T, name string, data []byte, expected string, read func(*Sheet) (any, error)) {
	t.Helper()
	var actual any
	s, err := Parse(name, data)
	if err == nil {
		actual, err = read(s)
	}
	if part, isError := strings.CutPrefix(expected, "!"); isError {
		if _, ok := errors.AsType[*game.InputError](err); !ok || !strings.Contains(err.Error(), part) {
			t.Errorf("%.80q gives %v, %v; expected an error with %q", data, actual, err, part)
		}
	} else if err != nil || fmt.Sprint(actual) != expected {
		t.Errorf("%.80q gives %v, %v; expected %s", data, actual, err, expected)
	}
}

func readVectorValues(s *Sheet) (any, error) {
	m, err := s.ReadRecords(ByCounting)
	if err != nil {
		return nil, err
	}
	return m.Values, nil
}

func describeMatrix(s *Sheet) (any, error) {
	m, err := s.ReadMatrix()
	if err != nil {
		return nil, err
	}
	actual := fmt.Sprintf("%dx%d %v", m.Rows, m.Columns, m.Values)
	if m.RowLabels != nil || m.ColumnLabels != nil {
		actual += fmt.Sprint(" ", m.RowLabels, m.ColumnLabels)
	}
	if words := []string{m.Title, m.RowName, m.ColumnName}; strings.Join(words, "") != "" {
		actual += " " + strings.Join(words, "|")
	}
	return actual, nil
}

func TestMatrixIsReadFromEveryTextFormat(t *testing.T) {
	const expected = "2x2 [0.5 -1 3 4]"
	assertReadCases(t, []readCase{
		{"0.5,-1\n3,4", expected},
		{"\ufeff0.5,-1\r\n3,4\r\n\r\n", expected},
		{"```csv\n0.5,-1\n3,4\n```", expected},
		{"0.5,-1\r3,4\r", expected},
		{"\xff\xfe0\x00.\x005\x00\t\x00-\x001\x00\n\x003\x00\t\x004\x00", expected},
		{"0,5;-1\n3;4", expected},
		{"0,5;-1,0\n3,0;4,0", expected},
		{"sep=;\n0,5;-1\n3;4", expected},
		{"\"0,5\",-1\n3,4", expected},
		{"1/2\t−1\n３\t4e0", expected},
		{"50%, \"-1\"\n  \n 3 , +4", expected},
		{",,,\n,0.5,-1,\n,3,4,\n,,,", expected},
		{"5.0e-01  -1\n 3   4 \n", expected},
		{"# Exported: 1, 2\n# by a script\n0.5,-1\n# more\n3,4", expected},
		{"The \"big\" game\n0.5,-1\n3,4", expected + ` The "big" game||`},
		{"Costs, in euros\n\n0,5;-1\n3;4", expected + " Costs, in euros||"},
	}, describeMatrix)
}

func TestMatrixLabelsAreSeparatedFromValues(t *testing.T) {
	const expected = "2x2 [7 5 3 4]"
	assertReadCases(t, []readCase{
		{",L,R\nU,7,5\nD,3,4", expected + " [U D] [L R]"},
		{"move,L,R\nU,7,5\nD,3,4", expected + " [U D] [L R]"},
		{"L,R\nU,7,5\nD,3,4", expected + " [U D] [L R]"},
		{"L R\nU 7 5\nD 3 4", expected + " [U D] [L R]"},
		{"L,R\n7,5\n3,4", expected + " [] [L R]"},
		{"U,7,5\nD,3,4", expected + " [U D] []"},
		{"U,7,5\nNone,3,4", expected + " [U None] []"},
		{",0,1\n0,7,5\n1,3,4", expected + " [0 1] [0 1]"},
		{"bid,10,25\n10,7,5\n25,3,4", expected + " [10 25] [10 25]"},
		{",1,2+\n1,7,5\n2+,3,4", expected + " [1 2+] [1 2+]"},
		{",2,1\nU,7,5\nD,3,4", expected + " [U D] [2 1]"},
		{",L,R\n2,7,5\n1,3,4", expected + " [2 1] [L R]"},
		{"Ann\\Bo,2,1\n2,7,5\n1,3,4", expected + " [2 1] [2 1] |Ann|Bo"},
		{"Duel,,\n,,\nAnn / Bo,L,R\nU,7,5\nD,3,4", expected + " [U D] [L R] Duel|Ann|Bo"},
		{"Duel\n,,Bo,\n,,L,R\nAnn,U,7,5\n,D,3,4", expected + " [U D] [L R] Duel|Ann|Bo"},
		{",,Bo,\n,,1,2\nAnn,1,7,5\n,2,3,4", expected + " [1 2] [1 2] |Ann|Bo"},
		{"1,2,3\n4,5,6", "2x3 [1 2 3 4 5 6]"},
		{"U,0,1\nD,1,0", "2x2 [0 1 1 0] [U D] []"},
		{"7", "1x1 [7]"},
	}, describeMatrix)
}

func TestMatrixErrorsNamePositionAndCause(t *testing.T) {
	assertReadCases(t, []readCase{
		{"", "!t.csv: the file is empty"},
		{"PK\x03\x04\x00", "!not a text file"},
		{strings.Repeat("1\n", 6000) + strings.Repeat("1,", 6000), "!larger than the limit"},
		{"\n\nsep=;\n1;x", "!t.csv:4: column 2"},
		{"a,b\nc,d", `!t.csv:2: column 2: "d" is the last cell, and the file has no numbers`},
		{"1,2\n3", "!t.csv:2: column 2: a number is missing"},
		{"1,2\n\n3,x", `!t.csv:3: column 2: "x" is not`},
		{"1,\"2\n3,4", "!t.csv:1: a cell that opens with a quote"},
		{"NaN,2\n3,4", `!"NaN" is not`},
		{"1,about 2\n3,4", `!"about 2" is not`},
		{"about 1,2\n3,4", `!"about 1" is not`},
		{",-1,1\n1,0,-1\n-1,1,0", "!t.csv:1: column 1"},
		{",-2,3\n0.5,4,-1\n7,0,2", "!t.csv:1: column 1"},
		{"0,1\n7,5\n3,4", "!first row, \"0, 1\", may be labels"},
		{"price,10,20,30\na,1,5,2\nb,4,4,1\nc,0,0,9", "!may be labels"},
		{"price,10,25\nlow,7,5\nhigh,3,4", "!first row"},
		{"bid,L,R\n1,7,5\n2,3,4", "!first column"},
		{"0,1,2,3\n1,5,5,2\n2,4,4,1\n3,0,0,9", "!first row and column"},
		{",L,R\nU,7,5\nD,3,4\nTotal,10,9", "!sums"},
		{",L,R\nU,7,5\n,3,4", "!t.csv:3: column 1: a label is missing"},
		{",L,R\nU,7,5,1,1\nD,3,4,1,1", "!a label is missing"},
		{",L,R\nU,7,\nD,3,", `!no numbers below "R"`},
		{"7,5\n3,4\n\n1,2\n0,3", "!t.csv:4: column 1: a second matrix"},
		{"7,5,,1,2\n3,4,,0,3", "!column 4: a second matrix"},
	}, describeMatrix)
}

func TestNumberFormatsAreParsedOrRejected(t *testing.T) {
	assertReadCases(t, []readCase{
		{"1.234\t5", "[1.234 5]"},
		{"1.234;5", `!"1.234" may be 1234 or 1.2340`},
		{"1.234;0.5", "[1.234 0.5]"},
		{"1,234;5", "[1.234 5]"},
		{"1,234\t0,5", "[1.234 0.5]"},
		{"1,234\t2,345.5", "[1234 2345.5]"},
		{"1.234;2.345,5", "[1234 2345.5]"},
		{"1\u00a0234,5;1’000;12,5 %;-1 / 4", "[1234.5 1000 0.125 -0.25]"},
		{"7%,.5,5.,1E+02", "[0.07 0.5 5 100]"},
		{"1,234\t5", `!"1,234" may be 1234 or 1.2340`},
		{"1,234;0.5", "!may be"},
		{"1.234;0,5", "!may be"},
		{"1.234;5,678", "!may be"},
		{"1;1,23,4", "!not a number"},
		{"1;1/0", "!divides by zero"},
		{"1;1e999", "!too large"},
		{"1;0x10", "!not a number"},
		{"1;1_0", "!not a number"},
		{"1;inf", "!not a number"},
		{"1;(2)", "!not a number"},
		{"1;1 1/2", "!not a number"},
	}, readVectorValues)
}

func TestVectorIsReadFromRowOrColumn(t *testing.T) {
	const expected = "[7 5.5 9]"
	assertReadCases(t, []readCase{
		{"7\n5.5\n9", expected},
		{"7,5.5,9,", expected},
		{"load,7,5.5,9", expected},
		{"Load, by hour\n\nbase load\n7\n5.5\n9", expected},
		{"Load in 2024\n7\n5.5\n9", expected},
		{"sep=;\n7\n5,5\n9", expected},
		{"a,b,c\n7,5.5,9", expected},
		{"hour,0,1,2\nload,7,5.5,9", expected},
		{"0,7\n1,5.5\n2,9", expected},
		{"hour,load\n0,7\n1,5.5\n2,9", expected},
		{"load,hour\n7,0\n5.5,1\n9,2", expected},
		{"year,load,note\n2020,7,a\n2025,5.5,b\n2030,9,c", expected},
		{",0\n0,7\n1,5.5\n2,9", expected},
		{"time,load\n00:00,7\n01:00,5.5\n02:00,9", expected},
		{"2024-01-01,7\n2024-01-02,5.5\n2024-01-03,9", expected},
		{"load\n1,5\n2,25\n3", `!"1,5" may be one number`},
		{"n/a\n5\n9", `!"n/a" is not`},
		{"7,,9", "!missing"},
		{"hour,load\n0,7 kW\n1,5 kW", `!"7 kW" is not`},
		{"hour,load\n0,\n1,", `!no numbers below "load"`},
		{"a,b\n7,1\n5,8\n9,3", "[7 1 5 8 9 3]"},
		{"day,load\nMon,7\nTue,5\nTotal,12", "!sums"},
	}, readVectorValues)
}

func TestRecordsAreReadOnePerRow(t *testing.T) {
	assertReadCases(t, []readCase{
		{"round,a,b\n1,7,5\n2,3,4\n3,0,0", "[7 5 3 4 0 0]"},
		{"a,b,Remarks\n7,5,ok\n3,4,", "[7 5 3 4]"},
		{"index,a,b\n1,1,5\n2,2,4\n3,3,0", "[1 5 2 4 3 0]"},
		{"0,1\n1,1\n0,0\n1,0", "[0 1 1 1 0 0 1 0]"},
		{"load\n1\n2\n3", "[1 2 3]"},
		{"a,b\n1,5\n2,4\n3,0", "!may number the rows"},
	}, func(s *Sheet) (any, error) {
		m, err := s.ReadRecords(ByName)
		if err != nil {
			return nil, err
		}
		return m.Values, nil
	})
}

func TestColumnsAreFoundByName(t *testing.T) {
	const expected = "[7 5.5]"
	assertReadCases(t, []readCase{
		{"name,top_rate\na,7\nb,5.5", expected},
		{"Cars\n\n Top Rate ;Name;\n7;a;\n\n5,5;b;\n;;", expected},
		{"Fleet\ntop_rate\n7\n5.5", expected},
		{"# from a, b\nname,top_rate\na,7\nb,5.5", expected},
		{"# need,top_rate\n1,7\n1,5.5", expected},
		{"Who,,What\nid,name,top_rate\n1,a,7\n2,b,5.5", expected},
		{",top_rate\n0,7\n1,5.5", expected},
		{"top_rate,2030\n7,1\n5.5,1", expected},
		{"TOP_RATE,top_rate\n1,7\n1,5.5", expected},
		{"name,top_rate\n\"a,\nb\",7\n(c),5.5", expected},
		{"name,top_rat\na,7", `!t.csv:1: there is no column "top_rate"; did you mean "top_rat"?`},
		{"name,top_rate\na,7\nb,x", `!t.csv:3: column "top_rate": "x" is not a number`},
		{"name,top_rate\n,kW\na,7", `!"kW" is not`},
		{"top_rate\n7\n5,5", `!t.csv:3: column 2: "5" lies beyond`},
		{"top_rate,top_rate\n1,2", "!2 columns are called"},
		{"name,top_rate", "!no rows"},
		{"1,2\n3,4", "!no header"},
		{"name,top_rate\na,7\nTotal,7", "!sums"},
	}, func(s *Sheet) (any, error) {
		table, err := s.ReadColumns()
		if err != nil {
			return nil, err
		}
		return table.ParseNumbers("top_rate")
	})
}

func TestColumnsWithoutHeaderGetDefaultNames(t *testing.T) {
	assertReadCases(t, []readCase{
		{"1,2,0.5\n2,3,1", "[1 2] true"},
		{"Edges\n1 2\n2 3", "[1 2] false"},
		{"a,b\nb,c", "[a b] false"},
		{"To,From\na,b\nb,c", "[b c] false"},
		{"weight,to,from\n0.5,2,1", "[1] true"},
		{"target,source\n1,2", `!no column "from"`},
		{"1,2,3,4", "!lies beyond"},
	}, func(s *Sheet) (any, error) {
		table, err := s.ReadColumns("from", "to", "weight")
		if err != nil {
			return nil, err
		}
		from, err := table.Column("from")
		if err != nil {
			return nil, err
		}
		return fmt.Sprint(from.Texts(), table.Has("weight")), nil
	})
}
