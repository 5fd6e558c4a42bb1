package table

import (
	"archive/zip"
	"bytes"
	"fmt"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
)

type tab struct {
	name   string
	hidden bool
	rows   [][]any
}

// encodeWorkbook puts each sheet's rows at B2.
func encodeWorkbook(t *testing.T, sheetNames ...tab) []byte {
	t.Helper()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	book := excelize.NewFile()
	for _, sheetName := range sheetNames {
		_, err := book.NewSheet(sheetName.name)
		must(err)
		for i, row := range sheetName.rows {
			must(book.SetSheetRow(sheetName.name, fmt.Sprint("B", i+2), &row))
		}
		must(book.SetSheetVisible(sheetName.name, !sheetName.hidden))
	}
	file, err := book.WriteToBuffer()
	must(err)
	return file.Bytes()
}

func TestWorkbookSheetsAreSelectedAndRead(t *testing.T) {
	data := tab{name: "data", rows: [][]any{{"Duel"}, {}, {nil, "L", "R"}, {"U", 1.234, "1/2"}, {"D", -3, "4"}}}
	notes := tab{name: "notes", rows: [][]any{{"Made in", 2024}}}
	other := tab{name: "other", rows: [][]any{{1, 2}}}
	hidden := tab{name: "old", hidden: true, rows: other.rows}
	dated := tab{name: "dated", rows: [][]any{{1, 2}, {3, time.Date(2026, 1, 2, 0, 0, 0, 0, time.UTC)}}}

	assertReadResult(t, "t.XLSX", encodeWorkbook(t, notes, data, hidden), "2x2 [1.234 0.5 -3 4] [U D] [L R] Duel||", describeMatrix)
	assertReadResult(t, "t.xlsx", encodeWorkbook(t, data, other), `!"data" and "other" both hold numbers`, describeMatrix)
	assertReadResult(t, "t.xlsx#Data", encodeWorkbook(t, other, data), "2x2 [1.234 0.5 -3 4] [U D] [L R] Duel||", describeMatrix)
	assertReadResult(t, "t.xlsx#dta", encodeWorkbook(t, other, data), `!t.xlsx: there is no sheet "dta"; did you mean "data"?`, describeMatrix)
	assertReadResult(t, "t.xlsx", encodeWorkbook(t, dated), `!t.xlsx:3: cell C3: "2026-01-02" is a date`, describeMatrix)
	assertReadResult(t, "t.xlsx", encodeWorkbook(t), "!empty", describeMatrix)
	assertReadResult(t, "t.xlsx", []byte("1,2"), "!not an xlsx workbook", describeMatrix)
}

func TestWorkbookAboveUnpackedSizeLimitIsRejected(t *testing.T) {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	if _, err := archive.CreateRaw(&zip.FileHeader{Name: "xl/worksheets/sheet1.xml", Method: zip.Deflate, UncompressedSize64: 1 << 30}); err != nil {
		t.Fatal(err)
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	assertReadResult(t, "t.xlsx", file.Bytes(), "!unpacks to more than the limit", describeMatrix)
}
