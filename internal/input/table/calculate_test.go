package table

import (
	"archive/zip"
	"bytes"
	"fmt"
	"html"
	"io"
	"strings"
	"testing"
)

// buildWorkbook returns a workbook with the given XML in its one worksheet, and after its list of sheets.
func buildWorkbook(t *testing.T, worksheet, settings string) []byte {
	t.Helper()
	const (
		schemas       = "http://schemas.openxmlformats.org/"
		namespace     = `xmlns="` + schemas + `spreadsheetml/2006/main"`
		relationships = `<Relationships xmlns="` + schemas + `package/2006/relationships"><Relationship Id="rId1" Type="` +
			schemas + `officeDocument/2006/relationships/%s" Target="%s"/></Relationships>`
	)
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for path, content := range map[string]string{
		"_rels/.rels":                fmt.Sprintf(relationships, "officeDocument", "xl/workbook.xml"),
		"xl/_rels/workbook.xml.rels": fmt.Sprintf(relationships, "worksheet", "worksheets/sheet1.xml"),
		"xl/workbook.xml": `<workbook ` + namespace + ` xmlns:r="` + schemas + `officeDocument/2006/relationships">` +
			`<sheets><sheet name="My data" sheetId="1" r:id="rId1"/></sheets>` + settings + `</workbook>`,
		"xl/worksheets/sheet1.xml": `<worksheet ` + namespace + `>` + worksheet + `</worksheet>`,
	} {
		part, err := archive.Create(path)
		if err == nil {
			_, err = io.WriteString(part, content)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// formatRows returns the XML of rows of numbers, texts that start with ' and formulas that start with =.
// Each formula is followed by savedValue.
func formatRows(savedValue string, rows ...[]string) string {
	var text strings.Builder
	for line, row := range rows {
		fmt.Fprintf(&text, `<row r="%d">`, line+1)
		for column, cell := range row {
			name := fmt.Sprintf("%c%d", 'A'+column, line+1)
			switch {
			case cell == "":
			case cell[0] == '=':
				fmt.Fprintf(&text, `<c r="%s"><f>%s</f>%s</c>`, name, html.EscapeString(cell[1:]), savedValue)
			case cell[0] == '\'':
				fmt.Fprintf(&text, `<c r="%s" t="inlineStr"><is><t>%s</t></is></c>`, name, cell[1:])
			default:
				fmt.Fprintf(&text, `<c r="%s"><v>%s</v></c>`, name, cell)
			}
		}
		text.WriteString("</row>")
	}
	return "<sheetData>" + text.String() + "</sheetData>"
}

const calculateOnLoad = `<calcPr fullCalcOnLoad="1"/>`

func TestFormulasWithoutSavedValues(t *testing.T) {
	for formula, expected := range map[string]string{
		"=A1+4": "5", "=B2*2": "6", "=SUM(A1:A2,B2)/4": "2", "=0.8*50": "40", "='My data'!$A$2": "4", "=IF(A2>1,50%,0)": "0.5",
		"=-2^2": "4", "=2^3^2": "64", "=2^-1": "0.5", "=2*-3": "-6", "=1-2-3": "-4", "=8/2/2": "2", "=ROUND(2.5,0)": "3", "=1E-7*3": "3e-07",
		"=1234567*1000": "1.234567e+09", "=C9+2": "2", "=MAX(A1:A2)-MIN(A1:A2)": "3", "=-(A2-1)": "-3", "=2--3": "5",
		"=B1+1":             "!t.xlsx:1: cell B1: the formula \"=B1+1\" has no saved value, and cannot be calculated: it has a circular reference",
		"=A1/0":             "!#DIV/0!",
		"=RAND()":           "!the function RAND is not supported",
		"=SUM(A1:A2*2)":     "!array formulas",
		"=SUM(C1:Z1000000)": "!limit",
		"=rate*2":           "!the reference rate",
		"=Other!A1":         "!cannot be calculated",
	} {
		if expected[0] != '!' {
			expected = "2x2 [1 " + expected + " 4 3]"
		}
		rows := [][]string{{"1", formula}, {"4", "=A2-1"}}
		t.Run(formula, func(t *testing.T) {
			assertReadResult(t, "t.xlsx", buildWorkbook(t, formatRows("<v>0</v>", rows...), calculateOnLoad), expected, describeMatrix)
			assertReadResult(t, "t.xlsx", buildWorkbook(t, formatRows("<v/>", rows...), ""), expected, describeMatrix)
			assertReadResult(t, "t.xlsx", buildWorkbook(t, formatRows("", rows...), ""), expected, describeMatrix)
		})
	}
}

func TestSavedValuesOfFormulasAreUsed(t *testing.T) {
	assertReadResult(t, "t.xlsx", buildWorkbook(t, formatRows("<v>0</v>", []string{"7", "=RAND()"}), ""), "1x2 [7 0]", describeMatrix)
	emptyText := `<sheetData><row r="1"><c r="A1"><v>7</v></c><c r="B1" t="str"><f>TRIM("")</f><v></v></c></row></sheetData>`
	assertReadResult(t, "t.xlsx", buildWorkbook(t, emptyText, ""), "1x1 [7]", describeMatrix)
}

func TestNumericCellsIgnoreTheDecimalCommaOfTexts(t *testing.T) {
	rows := formatRows("", []string{"1.125", "'1.234,50"}, []string{"'2.000", "2"})
	assertReadResult(t, "t.xlsx", buildWorkbook(t, rows, ""), "2x2 [1.125 1234.5 2000 2]", describeMatrix)
}

func TestMergedCellsFillTheirRows(t *testing.T) {
	rows := formatRows("", []string{"'firm", "'cost"}, []string{"'North", "1"}, []string{"", "2"}, []string{"'South", "7"})
	assertReadResult(t, "t.xlsx", buildWorkbook(t, rows+`<mergeCells><mergeCell ref="A2:A3"/></mergeCells>`, ""), "[North North South]", func(s *Sheet) (any, error) {
		columns, err := s.ReadColumns()
		if err != nil {
			return nil, err
		}
		return columns.All()[0].Texts(), nil
	})
}
