package jit

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/arch/x86/x86asm"
)

// disassembleX86 returns the instructions in AT&T syntax, separated by semicolons.
func disassembleX86(code []byte) string {
	var lines []string
	for offset := 0; offset < len(code); {
		in, err := x86asm.Decode(code[offset:], 64)
		if err != nil {
			return fmt.Sprintf("%v in % x", err, code)
		}
		lines, offset = append(lines, x86asm.GNUSyntax(in, uint64(offset), nil)), offset+in.Len
	}
	text := maskSourcePattern.ReplaceAllString(strings.Join(lines, "; "), "vpmovm2q %k1,$1")
	return strings.ReplaceAll(segmentPattern.ReplaceAllString(text, ""), " {", "{")
}

// x86asm prints a segment where a byte inside a VEX prefix has the value of a segment prefix, and prints the
// source of vpmovm2q as a write mask.
var (
	segmentPattern    = regexp.MustCompile(`%[c-gs]s:`)
	maskSourcePattern = regexp.MustCompile(`vpmovm2q (%zmm\d+) \{%k1\}`)
)

// An x86Checker compares an encoder's output with an independent disassembler, so it needs no such processor.
type x86Checker struct {
	x86Encoder
	t *testing.T
}

// assertEncoded checks the code written since the last call.
func (c *x86Checker) assertEncoded(format string, args ...any) {
	c.t.Helper()
	expected := fmt.Sprintf(format, args...)
	if !c.isAVX512 {
		expected = strings.ReplaceAll(expected, "zmm", "ymm")
	}
	if actual := disassembleX86(c.code); actual != expected {
		c.t.Errorf("% x is %s, expected %s", c.code, actual, expected)
	}
	c.code = c.code[:0]
}

func (c *x86Checker) choose(avx512, avx2 string) string {
	if c.isAVX512 {
		return avx512
	}
	return avx2
}

var (
	x86RegisterNames = strings.Fields("rax rcx rdx rbx rsp rbp rsi rdi r8 r9 r10 r11 r12 r13 r14 r15")
	// testDisplacements lie on both sides of each limit of a short displacement.
	testDisplacements = []int32{8, 64, 120, 128, 1016, 1024, 8128, 8136, 8192, 32760, 32768, 65520, 65536, 1<<29 + 8}
)

// checkArithmetic checks every instruction with two arguments. source names the second, which is b or memory.
func (c *x86Checker) checkArithmetic(dst, a, b register, memory memoryOperand, source string) {
	mnemonics := map[opcode]string{
		opAdd: "vaddpd", opSub: "vsubpd", opMul: "vmulpd", opDiv: "vdivpd", opMin: "vminpd", opMax: "vmaxpd",
		opAnd: "vandpd", opOr: "vorpd", opXor: "vxorpd", opAddInt: "vpaddq", opMulLow32: "vpmuludq",
	}
	if c.isAVX512 {
		mnemonics[opMulInt] = "vpmullq"
	}
	for op, mnemonic := range mnemonics {
		c.encodeOp(op, 0, dst, [3]register{a, b, noRegister}, memory)
		c.assertEncoded("%s %s,%%zmm%d,%%zmm%d", mnemonic, source, a, dst)
	}
	for op, prefix := range map[opcode]string{opLess: "vcmppd $0x11,", opLessEqual: "vcmppd $0x12,", opEqual: "vcmpeqpd ", opNotEqual: "vcmpneqpd "} {
		c.encodeOp(op, 0, dst, [3]register{a, b, noRegister}, memory)
		c.assertEncoded("%s%s,%%zmm%d,%s%%zmm%d", prefix, source, a, c.choose("%k1; vpmovm2q %k1,", ""), dst)
	}
	c.encodeOp(opMulAdd, 0, dst, [3]register{a, b, dst}, memory)
	c.assertEncoded("vfmadd231pd %s,%%zmm%d,%%zmm%d", source, a, dst)
	c.encodeOp(opMulAdd, 0, dst, [3]register{dst, b, a}, memory)
	c.assertEncoded("vfmadd132pd %s,%%zmm%d,%%zmm%d", source, a, dst)
	c.encodeOp(opBlend, 0, dst, [3]register{a, b, dst}, memory)
	c.assertEncoded(c.choose("vpternlogq $0xb8,%[1]s,%%zmm%[2]d,%%zmm%[3]d", "vblendvpd %%zmm%[2]d,%[1]s,%%zmm%[3]d,%%zmm%[3]d"), source, a, dst)
}

func (c *x86Checker) checkUnary(dst, a register) {
	check := func(op opcode, immediate int, prefix string) {
		c.encodeOp(op, immediate, dst, [3]register{a, noRegister, noRegister}, memoryOperand{})
		c.assertEncoded("%s%%zmm%d,%%zmm%d", prefix, a, dst)
	}
	check(opSqrt, 0, "vsqrtpd ")
	check(opFloor, 0, c.choose("vrndscalepd $0x9,", "vroundpd $0x9,"))
	check(opShiftLeft, 63, "vpsllq $0x3f,")
	check(opShiftRight, 1, "vpsrlq $0x1,")
	check(opSwapLanes, 1, "vpermilpd $0x55,")
	check(opSwapLanes, 2, fmt.Sprintf("%s,%%zmm%d,", c.choose("vshuff64x2 $0xb1", "vperm2f128 $0x1"), a))
	if c.isAVX512 {
		check(opSwapLanes, 4, fmt.Sprintf("vshuff64x2 $0x4e,%%zmm%d,", a))
	}
}

func (c *x86Checker) checkAccesses(dst, a register, memory memoryOperand, address string) {
	for op, format := range map[opcode]string{
		opLoad: "vmovupd %s,%%zmm%d", opBroadcast: "vbroadcastsd %s,%%zmm%d", opStore: "vmovupd %%zmm%[2]d,%[1]s", opStoreLane: "vmovsd %%xmm%[2]d,%[1]s",
	} {
		c.encodeAccess(op, dst, memory)
		c.assertEncoded(format, address, dst)
	}
	c.encodeOp(opMulAdd, 0, dst, [3]register{dst, a, noRegister}, memory)
	c.assertEncoded("vfmadd213pd %s,%%zmm%d,%%zmm%d", address, a, dst)
	c.encodeOp(opGather, 0, dst, [3]register{a, noRegister, noRegister}, memory)
	gather := c.choose("kxnorb %%k0,%%k0,%%k1; vgatherqpd %[2]s,%%zmm%[3]d,8),%%zmm%[1]d{%%k1}", "vpcmpeqd %%zmm15,%%zmm15,%%zmm15; vgatherqpd %%zmm15,%[2]s,%%zmm%[3]d,8),%%zmm%[1]d")
	c.assertEncoded("vxorpd %%zmm%[1]d,%%zmm%[1]d,%%zmm%[1]d; "+gather, dst, strings.TrimSuffix(address, ")"), a)
}

func (c *x86Checker) checkLoop(mask, pointer register) {
	c.encodePointer(pointer, 2, 300)
	c.assertEncoded("mov 0x10(%%rdi),%%%[1]s; add 0x960(%%rdi),%%%[1]s", x86RegisterNames[pointer])
	c.encodeIndex(1, 2, 3, 4)
	c.assertEncoded("mov 0x18(%%rdi),%%rax; imul 0x20(%%rdi),%%rax; add 0x10(%%rdi),%%rax; mov %%rax,0x8(%%rdi)")
	c.encodeEndLoop(1, 3, c.encodeBeginLoop(1, 2), mask)
	test := c.choose("vptestmq %%zmm%[1]d,%%zmm%[1]d,%%k1; kortestb %%k1,%%k1", "vtestpd %%zmm%[1]d,%%zmm%[1]d")
	c.assertEncoded("mov 0x10(%%rdi),%%rax; mov %%rax,0x8(%%rdi); "+test+
		"; je %#[2]x; mov 0x8(%%rdi),%%rax; inc %%rax; mov %%rax,0x8(%%rdi); cmp 0x18(%%rdi),%%rax; jl 0x8", mask, len(c.code))
}

func TestX86CodeDisassemblesAsIntended(t *testing.T) {
	for _, isAVX512 := range []bool{false, true} {
		c := &x86Checker{x86Encoder{isAVX512: isAVX512}, t}
		vectorCount, frame, pointers := c.describeRegisters()
		pointers = append(pointers, frame)
		for i := range vectorCount * len(pointers) {
			dst, a, b := register(i%vectorCount), register((i+1+i/vectorCount)%vectorCount), register((i+13)%vectorCount)
			memory := memoryOperand{pointers[i%len(pointers)], testDisplacements[i%len(testDisplacements)]}
			address := fmt.Sprintf("%#x(%%%s)", memory.displacement, x86RegisterNames[memory.base])
			c.checkArithmetic(dst, a, b, memoryOperand{}, fmt.Sprint("%zmm", b))
			c.checkArithmetic(dst, a, noRegister, memory, address)
			c.checkUnary(dst, a)
			c.checkAccesses(dst, a, memory, address)
			if c.checkLoop(dst, memory.base); t.Failed() {
				return
			}
		}
	}
}
