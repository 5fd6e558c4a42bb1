package finite

import (
	"bytes"
	"encoding/binary"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"example.com/settle.git/game"
	"example.com/settle.git/internal/input/gambit"
	"example.com/settle.git/internal/testutil/shareddata"
)

// formatExactPayoffs formats a game's shape and exact payoffs.
func formatExactPayoffs(t *Table) string {
	text := formatShape(t.ActionCounts())
	for player, own := range t.Payoffs {
		text += " |"
		for profile := range own {
			text += " " + t.ExactPayoff(player, profile).RatString()
		}
	}
	return text
}

// assertReadResult compares a file with the game it must give, or, if expected starts with "!", with part of its error.
func assertReadResult(t *testing.T, name, file, expected string) *Table {
	t.Helper()
	got, err := Read(name, []byte(file))
	if part, expectsError := strings.CutPrefix(expected, "!"); expectsError {
		if _, ok := errors.AsType[*game.InputError](err); !ok || !strings.Contains(err.Error(), part) {
			t.Errorf("%q gives the error %v, expected one with %q", file, err, part)
		}
	} else if err != nil {
		t.Fatalf("%q: %v", file, err)
	} else if formatExactPayoffs(got) != expected {
		t.Errorf("%q gives %s, expected %s", file, formatExactPayoffs(got), expected)
	}
	return got
}

const nfgHeader = `NFG 1 R "t" { "a" "b" } `

var nfgFiles = map[string]string{
	nfgHeader + "{ 3 2 } 1 -1 2 -2 3 -3 4 -4 5 -5 6 -6":                   "3×2 | 1 4 2 5 3 6 | -1 -4 -2 -5 -3 -6",
	"\ufeffNFG 1 D\r\n\"\"{\"a\"\"b\"}{2 1}\"note\"\r\n.5 1e2 -1/3 010/4": "2×1 | 1/2 -1/3 | 100 5/2",
	nfgHeader + `{ 2 2 } { { "x" 1, 2 } { "" 1/3 2.5E-1 } } 2 0 1 1`:      "2×2 | 1/3 1 0 1 | 1/4 2 0 2",
	nfgHeader + `{ { "u" "" } { "l" } } { } 0 0`:                          "2×1 | 0 0 | 0 0",
	nfgHeader + "{ 1 1 } 9007199254740993 0.10000000000000000001":         "1×1 | 9007199254740993 | 10000000000000000001/100000000000000000000",
	`NFG 1 R "" { "alone" } { 2 } 1 2`:                                    "2 | 1 2",
	"":                                                                    `!g.nfg:1:1: expected "NFG 1 R"`,
	`EFG 2 R "tree"`:                                                      `!but found "EFG"`,
	`NFG 1 R "t`:                                                          "!never closed",
	nfgHeader + "{ 2 }":                                                   "!2 players, but strategies for 1",
	nfgHeader + "{ 2 0 }":                                                 "!player 2 has no actions",
	nfgHeader + "{ 60000 60000 } 1":                                       "!limit",
	nfgHeader + "{ 4000 4000 } 1":                                         "!too short",
	nfgHeader + "{ 1 2 }\n1 2\n3\n\n":                                     "!g.nfg:3:2: expected a payoff, such as -2, 0.5 or 1/3, but the file ends",
	nfgHeader + "{ 1 1 }\n1 2 3":                                          "!g.nfg:2:5: expected the end",
	nfgHeader + "{ 1 1 } 1 nan":                                           `!found "nan"`,
	nfgHeader + "{ 1 1 } 1 1/0":                                           "!divides by zero",
	nfgHeader + `{ 1 1 } { { "" 1 } } 1`:                                  "!1 payoffs for 2 players",
	nfgHeader + `{ 1 1 } { { "" 1 2 } } 2`:                                "!from 0 to 1",
}

func TestReadNFGParsesValidAndRejectsInvalidFiles(t *testing.T) {
	for file, expected := range nfgFiles {
		assertReadResult(t, "g.nfg", file, expected)
	}
	named := assertReadResult(t, "no extension", "NFG 1 R \"say \\\"hi\\\"\nC:\\x\" { \"\" \"b\" } { { \"u\" \"u\" } { \"\" } } 1 2 3 4", "2×1 | 1 3 | 2 4")
	if got, expected := fmt.Sprint(named.Title, named.Players, named.Actions), "say \"hi\"\nC:\\x[player 1 b] [[u u] [1]]"; got != expected {
		t.Errorf("the names are %q, expected %q", got, expected)
	}
}

func TestPublicNFGFilesHaveTheirShapes(t *testing.T) {
	dir := shareddata.Dir(t, "nfg")
	read := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
	rows, err := csv.NewReader(bytes.NewReader(read("expected.csv"))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows[1:] {
		g, err := Read(row[0], read(row[0]))
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.ReplaceAll(formatShape(g.ActionCounts()), "×", "x"); got != row[1] {
			t.Errorf("%s is %s, expected %s", row[0], got, row[1])
		}
		assertRoundTrip(t, g)
	}
}

func assertRoundTrip(t *testing.T, g *Table) {
	t.Helper()
	var file bytes.Buffer
	if err := g.WriteNFG(&file); err != nil {
		t.Fatal(err)
	}
	reread := assertReadResult(t, "g.nfg", file.String(), formatExactPayoffs(g))
	players, actions := g.NFGLabels()
	if !reflect.DeepEqual([]any{reread.Title, reread.Players, reread.Actions, reread.Payoffs}, []any{gambit.SanitizeLabel(g.Title), players, actions, g.Payoffs}) {
		t.Errorf("%+v was reread as %+v", g, reread)
	}
}

func TestExportWritesValidGambitLabels(t *testing.T) {
	g, err := NewTable([]int{8}, [][]float64{make([]float64, 8)})
	if err != nil {
		t.Fatal(err)
	}
	g.Title, g.Players[0] = "two\nlines", " Zoë\t"
	g.Actions[0] = []string{"high  bid", "high\r\nbid", "high bid", " ", "5\u00a0€", "a≠b", "e\u0301\x07", "4"}
	var file bytes.Buffer
	if err := g.WriteNFG(&file); err != nil {
		t.Fatal(err)
	}
	const expected = `NFG 1 R "two lines" { "Zoe" }

{
{ "high bid (1)" "high bid (2)" "high bid" "4 (4)" "5 <U+20AC>" "a<U+2260>b" "e<U+0007>" "4" }
`
	if !bytes.HasPrefix(file.Bytes(), []byte(expected)) {
		t.Errorf("got %s, expected it to start with %s", &file, expected)
	}
}

func TestExportRoundTrips(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	name := func() string {
		pieces := []string{`"`, `\`, "{", "a b", "x"}
		return pieces[rng.IntN(len(pieces))] + pieces[rng.IntN(len(pieces))]
	}
	for range 200 {
		sizes, profiles := make([]int, 1+rng.IntN(4)), 1
		for player := range sizes {
			sizes[player] = 1 + rng.IntN(3)
			profiles *= sizes[player]
		}
		payoffs := make([][]float64, len(sizes))
		for player := range payoffs {
			for range profiles {
				payoffs[player] = append(payoffs[player], rng.NormFloat64()*math.Pow10(rng.IntN(61)-30))
			}
		}
		g, err := NewTable(sizes, payoffs)
		if err != nil {
			t.Fatal(err)
		}
		g.Title, g.Players[0], g.Actions[0][0] = name(), name(), name()
		g.SetExactPayoff(0, rng.IntN(profiles), big.NewRat(rng.Int64()-rng.Int64(), 1+rng.Int64N(99)))
		assertRoundTrip(t, g)
	}
}

const dilemma = "2×2 | 3 0 5 1 | 3 5 0 1"

var sheetFiles = map[string]string{
	"1,-1/3\n0.1,25%":                      "2×2 | 1 -1/3 1/10 1/4 | -1 1/3 -1/10 -1/4",
	"0,58;0,42\n1,5;2,5":                   "2×2 | 29/50 21/50 3/2 5/2 | -29/50 -21/50 -3/2 -5/2",
	"\"0,5\",1":                            "1×2 | 1/2 1 | -1/2 -1",
	"1.000000000000000056e-01 2":           "1×2 | 1/10 2 | -1/10 -2",
	"\ufeffcaf\xe9,1":                      "!g.csv:1:4: this character is not encoded as UTF-8",
	"9007199254740993,0":                   "1×2 | 9007199254740993 0 | -9007199254740993 0",
	"\"3, 3\",\"0, 5\"\n\"5, 0\",\"1, 1\"": dilemma,
	"\"3,3\",\"0,5\"\n\"5,0\",\"1,1\"":     dilemma,
	"(3,3),(0, 5)\n(5,0), (1,1)":           dilemma,
	"(3,3) (0,5)\n(5,0) (1,1)":             dilemma,
	"(3;3);(0;5)\n[5;0];[1;1]":             dilemma,
	"3, 3;0, 5\n5, 0;1, 1":                 dilemma,
	"3 3,0 5\n5 0,1 1":                     dilemma,
	"3;3\t0;5\n5;0\t1;1":                   dilemma,
	",C,D\nC,3;3,0;5\nD,5;0,1;1":           dilemma,
	"0,5 1,5;(1/3, −2)":                    "1×2 | 1/2 1/3 | 3/2 -2",
	"1,-1;-1,1":                            "1×2 | 1 -1 | -1 1",
	"(1.250,2);(0,1)":                      "1×2 | 5/4 0 | 2 1",
	"\"0,58\",\"0,42\"":                    "!may be a decimal or a pair",
	"(3,3),4":                              `!g.csv:1: column 2: "4" is not a pair`,
	"4,(3,3)":                              "!an earlier cell holds one",
	"(3,3),\"(1,2,3)\"":                    "!column 2",
}

func TestReadSheetParsesPayoffLayouts(t *testing.T) {
	for file, expected := range sheetFiles {
		assertReadResult(t, "g.csv", file, expected)
	}
	named := assertReadResult(t, "g.csv", "Dilemma\n\nAnn\\Bo;hush;tell\nquiet;3 3;0 5\ntalk;5 0;1 1", dilemma)
	if got, expected := fmt.Sprint(named.Title, named.Players, named.Actions), "Dilemma[Ann Bo] [[quiet talk] [hush tell]]"; got != expected {
		t.Errorf("the names are %q, expected %q", got, expected)
	}
}

func TestPerPlayerFilesMustMatch(t *testing.T) {
	for second, expected := range map[string]string{
		"3,5\n0,1":           dilemma,
		",l,r\nu,3,5\nd,0,1": dilemma,
		",U,D\nL,3,0\nR,5,1": `label "L" where player 1's have "U"`,
		"3,5,1\n0,1,1":       "shape 2×3, and player 1's 2×2",
		"(3,5),(0,1)":        "a complete game",
	} {
		first, _ := ReadTensor("a.csv", []byte(",L,R\nU,3,0\nD,5,1"))
		other, err := ReadTensor("b.csv", []byte(second))
		var g *Table
		if err == nil {
			g, err = FromTensors([]Tensor{first, other})
		}
		if err == nil && formatExactPayoffs(g) != expected || err != nil && !strings.Contains(err.Error(), expected) {
			t.Errorf("%q gives %v, %v; expected %s", second, g, err, expected)
		}
	}
}

func encodeNPY(dtype, fortran, shape string, numbers any) string {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }   \n", dtype, fortran, shape)
	var order binary.ByteOrder = binary.LittleEndian
	if dtype[0] == '>' {
		order = binary.BigEndian
	}
	file, _ := binary.Append([]byte("\x93NUMPY\x01\x00"+string(rune(len(header)))+"\x00"+header), order, numbers)
	return string(file)
}

const twoByThree = "2×3 | 1 -2 3 4 5 6 | -1 2 -3 -4 -5 -6"

var npyFiles = map[string]string{
	encodeNPY("<f8", "False", "2, 3", []float64{1, -2, 3, 4, 5, 6}):        twoByThree,
	encodeNPY(">f4", "True", "2, 3", []float32{1, 4, -2, 5, 3, 6}):         twoByThree,
	encodeNPY(">i2", "False", "1, 2, 3", []int16{1, -2, 3, 4, 5, 6}):       twoByThree,
	encodeNPY("|i1", "True", "2, 2, 2", []int8{3, 3, 5, 0, 0, 5, 1, 1}):    dilemma,
	encodeNPY("<u4", "False", "2, 2, 2", []uint32{3, 0, 5, 1, 3, 5, 0, 1}): dilemma,
	encodeNPY("<f2", "False", "1, 2", []uint16{0x3e00, 0xc000}):            "1×2 | 3/2 -2 | -3/2 2",
	encodeNPY("|b1", "False", "1, 2", []bool{true, false}):                 "1×2 | 1 0 | -1 0",
	encodeNPY("<i8", "False", "2, 1, 1", []int64{1, -1<<53 - 1}):           "1×1 | 1 | -9007199254740993",
	encodeNPY("<f8", "False", "1, 1", []float64{math.NaN()}):               "!g.npy: payoff 1 of player 1 is NaN",
	encodeNPY("<f8", "False", "2, 2", []float64{1}):                        "!needs 32 bytes",
	encodeNPY("|i1", "False", "3, 1, 2", []int8{1, 2, 3, 4, 5, 6}):         "!the shape is 3×1×2",
	encodeNPY("|i1", "False", "2,", []int8{1, 2}):                          "!the shape is 2,",
	encodeNPY("<f8", "False", "99999, 99999", []int8{}):                    "!from 1 to",
	encodeNPY("|O", "False", "2, 2", []int8{}):                             "!astype(float)",
	"\x93NUMPY\x01\x00\xff\xff{}":                                          "!not an array",
}

func TestReadNPYParsesValidAndRejectsInvalidFiles(t *testing.T) {
	for file, expected := range npyFiles {
		assertReadResult(t, "g.npy", file, expected)
	}
}

// FuzzRead checks that every file gives an input error, or a game that survives export.
func FuzzRead(f *testing.F) {
	names := []string{"g.nfg", "g.csv", "g.npy"}
	for format, files := range []map[string]string{nfgFiles, sheetFiles, npyFiles} {
		for file := range files {
			f.Add(uint8(format), file)
		}
	}
	f.Fuzz(func(t *testing.T, format uint8, file string) {
		g, err := Read(names[int(format)%len(names)], []byte(file))
		if err == nil {
			assertRoundTrip(t, g)
		} else if _, ok := errors.AsType[*game.InputError](err); !ok {
			t.Errorf("%v is not an input error", err)
		}
	})
}

func TestReadParsesOneRowPerProfile(t *testing.T) {
	const three = "Ann;Bo;Cy;Ann payoff;payoff to Cy;Bo's Payoff\r\n" +
		"a;x;0;1;3;2\r\nb;x;5;10;12;11\r\nA;x;5;4;6;0,5\r\nb;x;0;7;9;1/3\r\n"
	if got := assertReadResult(t, "game.csv", three, "2×1×2 | 1 4 7 10 | 2 1/2 1/3 11 | 3 6 9 12"); !reflect.DeepEqual(got.Players, []string{"Ann", "Bo", "Cy"}) {
		t.Errorf("the players are %v", got.Players)
	}
	assertReadResult(t, "game.csv", "Ann,Ann payoff,note,Bo payoff,Bo\ncaf\u00e9,1,,2,x\ncafe\u0301,3,odd,4,y\n", "1×2 | 1 3 | 2 4")
	const two = "Title\n\nAnn,Bo,payoff_Ann,payoff_Bo\n1,1,3,3\n1,2,0,5\n2,1,5,0\n"
	for last, expected := range map[string]string{
		"2,2,1,1": "2×2 | 3 0 5 1 | 3 5 0 1", "": `!no row has the actions "2", "2"`, "1,2,1,1": "!line 5 has the same actions",
		",2,1,1": "!an action is missing", "2,2,1,much": `!"much" is not a number`,
	} {
		assertReadResult(t, "game.csv", two+last, expected)
	}
}
