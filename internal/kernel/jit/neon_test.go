package jit

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/arch/arm64/arm64asm"
)

// disassembleNEON returns the instructions in GNU syntax, separated by semicolons.
func disassembleNEON(code []byte) string {
	var lines []string
	for ; len(code) > 0; code = code[4:] {
		in, err := arm64asm.Decode(code)
		if err != nil {
			return fmt.Sprintf("%v in % x", err, code)
		}
		lines = append(lines, arm64asm.GNUSyntax(in))
	}
	return strings.Join(lines, "; ")
}

// neonTemplates holds the expected code of each operation. D, A, B and C stand for the result and the arguments.
var neonTemplates = map[opcode]string{
	opAdd: "fadd D.2d, A.2d, B.2d", opSub: "fsub D.2d, A.2d, B.2d", opMul: "fmul D.2d, A.2d, B.2d", opDiv: "fdiv D.2d, A.2d, B.2d",
	opMulAdd:     "mov D.16b, C.16b; fmla D.2d, A.2d, B.2d",
	opMin:        "fcmgt D.2d, B.2d, A.2d; bsl D.16b, A.16b, B.16b; fmax D.2d, D.2d, D.2d",
	opMax:        "fcmgt D.2d, A.2d, B.2d; bsl D.16b, A.16b, B.16b; fmax D.2d, D.2d, D.2d",
	opSqrt:       "fsqrt D.2d, A.2d",
	opFloor:      "frintm D.2d, A.2d",
	opLess:       "fcmgt D.2d, B.2d, A.2d",
	opLessEqual:  "fcmge D.2d, B.2d, A.2d",
	opEqual:      "fcmeq D.2d, A.2d, B.2d",
	opNotEqual:   "fcmeq D.2d, A.2d, B.2d; mvn D.16b, D.16b",
	opAnd:        "and D.16b, A.16b, B.16b",
	opOr:         "orr D.16b, A.16b, B.16b",
	opXor:        "eor D.16b, A.16b, B.16b",
	opBlend:      "mov D.16b, C.16b; bit D.16b, B.16b, A.16b",
	opAddInt:     "add D.2d, A.2d, B.2d",
	opMulLow32:   "xtn v30.2s, A.2d; xtn v31.2s, B.2d; umull D.2d, v30.2s, v31.2s",
	opShiftLeft:  "shl D.2d, A.2d, #63",
	opShiftRight: "ushr D.2d, A.2d, #63",
	opSwapLanes:  "ext D.16b, A.16b, A.16b, #8",
	opGather:     "mov x17, #0x8; add x17, x3, x17; mov x15, A.d[0]; mov x16, A.d[1]; ldr L, [x17,x15,lsl #3]; ldr d31, [x17,x16,lsl #3]; mov D.d[1], v31.d[0]",
}

func TestNEONCodeDisassemblesAsIntended(t *testing.T) {
	e := &neonEncoder{}
	vectorCount, _, pointers := e.describeRegisters()
	for i := range vectorCount {
		dst, args := register(i), [3]register{register((i + 1) % vectorCount), register((i + 7) % vectorCount), register((i + 20) % vectorCount)}
		base := pointers[i%len(pointers)]
		names := strings.NewReplacer("D", fmt.Sprint("v", dst), "L", fmt.Sprint("d", dst), "Q", fmt.Sprint("q", dst), "P", fmt.Sprint("x", base),
			"A", fmt.Sprint("v", args[0]), "B", fmt.Sprint("v", args[1]), "C", fmt.Sprint("v", args[2]))
		assertEncoded := func(template string) {
			t.Helper()
			if actual, expected := disassembleNEON(e.code), names.Replace(template); actual != expected {
				t.Errorf("% x is %s, expected %s", e.code, actual, expected)
			}
			e.code = e.code[:0]
		}
		for op, template := range neonTemplates {
			used := args
			if op == opSqrt || op == opFloor {
				used[1] = noRegister
			}
			e.encodeOp(op, 63, dst, used, memoryOperand{3, 8})
			assertEncoded(template)
		}
		for _, c := range []struct {
			op           opcode
			displacement int32
			template     string
		}{
			{opLoad, 65520, "ldr Q, [P,#65520]"},
			{opLoad, 8, "mov x17, #0x8; ldr Q, [P,x17]"},
			{opStore, 16, "str Q, [P,#16]"},
			{opStore, 1<<29 + 16, "mov x17, #0x10; movk x17, #0x2000, lsl #16; str Q, [P,x17]"},
			{opBroadcast, 32760, "ldr L, [P,#32760]; dup D.2d, D.d[0]"},
			{opBroadcast, 32768, "mov x17, #0x8000; ldr L, [P,x17]; dup D.2d, D.d[0]"},
			{opStoreLane, 8, "str L, [P,#8]"},
			{opStoreLane, 32768, "mov x17, #0x8000; str L, [P,x17]"},
		} {
			e.encodeAccess(c.op, dst, memoryOperand{base, c.displacement})
			assertEncoded(c.template)
		}
		e.encodePointer(base, 2, 4096)
		assertEncoded("ldr P, [x0,#16]; mov x17, #0x8000; ldr x16, [x0,x17]; add P, P, x16")
		e.encodeIndex(1, 2, 3, 4)
		assertEncoded("ldr x14, [x0,#16]; ldr x15, [x0,#24]; ldr x16, [x0,#32]; madd x14, x15, x16, x14; str x14, [x0,#8]")
		e.encodeEndLoop(1, 3, e.encodeBeginLoop(1, 2), dst)
		assertEncoded("ldr x15, [x0,#16]; str x15, [x0,#8]; umaxv s31, D.4s; fmov w15, s31; cbz w15, .+0x20; " +
			"ldr x15, [x0,#8]; ldr x16, [x0,#24]; add x15, x15, #0x1; str x15, [x0,#8]; cmp x15, x16; b.ge .+0x8; b .+0xffffffffffffffdc")
		if t.Failed() {
			return
		}
	}
}
