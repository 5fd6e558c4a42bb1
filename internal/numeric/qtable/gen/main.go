// Command gen writes the AVX2 kernels of package qtable: one for each number of players, with the loops over them unrolled.
//
// A kernel has two versions of a period: a short one in which nobody explores, and a general one with no branch on who does.
// The search for a new greedy choice lies after both, and jumps back.
package main

import (
	"fmt"
	"math"
	"math/bits"
	"unsafe"

	asm "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"example.com/settle.git/internal/numeric/qtable"
	"example.com/settle.git/random"
)

// These values only supply the offsets and sizes of their fields.
var (
	frame   qtable.Frame
	player  qtable.PlayerFrame
	summary qtable.Summary
)

const wordBytes = 8

func main() {
	asm.ConstraintExpr("!purego")
	for playerCount := 1; playerCount <= qtable.MaxPlayers; playerCount++ {
		asm.Function(fmt.Sprint("playPeriods", playerCount))
		asm.Attributes(asm.NOSPLIT)
		asm.SignatureExpr("func(frame *byte)")
		asm.Pragma("noescape")
		newKernel(playerCount).emitLoop()
	}
	asm.Generate()
}

type kernel struct {
	playerCount int
	frame, row  reg.GPVirtual // addresses
	laneOffset  reg.GPVirtual
	outcome     reg.GPVirtual
	// The byte offsets of the summaries of the state and of the next one, and each player's address of its summaries.
	stateOffset, nextOffset reg.GPVirtual
	summaries               []reg.GPVirtual
	one, negativeInfinity   reg.VecVirtual
	payoffs                 []reg.VecVirtual
	// These are on the stack.
	choices, logEnd, multiplier operand.Mem
	scans                       []func() // emitted last
}

func newKernel(playerCount int) *kernel {
	return &kernel{
		playerCount: playerCount, frame: asm.GP64(), row: asm.GP64(), laneOffset: asm.GP64(), outcome: asm.GP64(), stateOffset: asm.GP64(), nextOffset: asm.GP64(),
		one: asm.XMM(), negativeInfinity: asm.YMM(), choices: asm.AllocLocal(wordBytes * playerCount), logEnd: asm.AllocLocal(wordBytes), multiplier: asm.AllocLocal(wordBytes),
	}
}

var summaryShift = operand.U8(bits.TrailingZeros(uint(unsafe.Sizeof(summary))))

func addressElement(base, index reg.Register, scale uint8) operand.Mem {
	return operand.Mem{Base: base, Index: index, Scale: scale}
}

func (k *kernel) addressField(offset uintptr) operand.Mem {
	return operand.Mem{Base: k.frame, Disp: int(offset)}
}

func (k *kernel) addressPlayerField(i int, offset uintptr) operand.Mem {
	return k.addressField(unsafe.Offsetof(frame.Players) + uintptr(i)*unsafe.Sizeof(player) + offset)
}

func (k *kernel) addressSummaryField(i int, offset uintptr) operand.Mem {
	return addressElement(k.summaries[i], k.stateOffset, 1).Offset(int(offset))
}

func (k *kernel) addressFeedback(i, column int) operand.Mem {
	return addressElement(k.row, k.laneOffset, 1).Offset((i*qtable.ColumnsPerPlayer + column) * wordBytes)
}

func loadInteger(source operand.Op) reg.GPVirtual {
	r := asm.GP64()
	asm.MOVQ(source, r)
	return r
}

// emitState returns the index of the current state.
func (k *kernel) emitState() reg.GPVirtual {
	state := asm.GP64()
	asm.RORXQ(summaryShift, k.stateOffset, state)
	return state
}

// emitRowAddress returns the address of player i's values in the current state.
func (k *kernel) emitRowAddress(i int) reg.GPVirtual {
	address := k.emitState()
	asm.IMULQ(k.addressPlayerField(i, unsafe.Offsetof(player.ValueRowBytes)), address)
	asm.ADDQ(k.addressPlayerField(i, unsafe.Offsetof(player.Values)), address)
	return address
}

func (k *kernel) emitPrologue() {
	asm.MOVQ(operand.NewParamAddr("frame", 0), k.frame)
	asm.MOVQ(k.addressField(unsafe.Offsetof(frame.Log)), k.row)
	asm.MOVQ(k.addressField(unsafe.Offsetof(frame.LaneOffset)), k.laneOffset)
	end := loadInteger(k.addressField(unsafe.Offsetof(frame.LogBytes)))
	asm.ADDQ(k.row, end)
	asm.MOVQ(end, k.logEnd)
	asm.MOVQ(loadInteger(operand.U64(random.SecondMultiplier)), k.multiplier)
	asm.VMOVQ(loadInteger(operand.U64(math.Float64bits(1))), k.one)
	asm.VMOVQ(loadInteger(operand.U64(math.Float64bits(math.Inf(-1)))), k.negativeInfinity.AsX())
	asm.VBROADCASTSD(k.negativeInfinity.AsX(), k.negativeInfinity)
	asm.MOVQ(k.addressField(unsafe.Offsetof(frame.State)), k.stateOffset)
	asm.SHLQ(summaryShift, k.stateOffset)
	for i := range k.playerCount {
		k.summaries, k.payoffs = append(k.summaries, loadInteger(k.addressPlayerField(i, unsafe.Offsetof(player.Summaries)))), append(k.payoffs, asm.XMM())
		asm.VMOVSD(k.addressPlayerField(i, unsafe.Offsetof(player.Payoff)), k.payoffs[i])
	}
}

func (k *kernel) emitLoop() {
	k.emitPrologue()
	asm.Label("period")
	for i := range k.playerCount {
		k.emitComparison(i, k.emitDraw(i))
		asm.JB(operand.LabelRef("exploring"))
	}
	k.emitPeriod("greedy", func(i int) operand.Op { return k.addressSummaryField(i, unsafe.Offsetof(summary.Greedy)) }, k.emitGreedyUpdate)
	asm.JMP(operand.LabelRef("end"))
	asm.Label("exploring")
	k.emitPeriod("general", k.emitChoice, k.emitGeneralUpdate)
	asm.Label("end")
	asm.MOVQ(k.emitState(), k.addressField(unsafe.Offsetof(frame.State)))
	for i, payoff := range k.payoffs {
		asm.VMOVSD(payoff, k.addressPlayerField(i, unsafe.Offsetof(player.Payoff)))
	}
	asm.VZEROUPPER()
	asm.RET()
	for _, emit := range k.scans {
		emit()
	}
}

// emitPeriod plays a period, and jumps to the next unless it was the last. Its labels start with prefix.
func (k *kernel) emitPeriod(prefix string, emitChoice func(i int) operand.Op, emitUpdate func(i int) (best, bound reg.VecVirtual)) {
	asm.MOVQ(emitChoice(0), k.outcome)
	for i := 1; i < k.playerCount; i++ {
		asm.IMULQ(k.addressPlayerField(i, unsafe.Offsetof(player.ChoiceCount)), k.outcome)
		asm.ADDQ(emitChoice(i), k.outcome)
	}
	asm.ADDQ(addressElement(loadInteger(k.addressField(unsafe.Offsetof(frame.FirstOutcomes))), k.emitState(), wordBytes), k.outcome)
	asm.MOVL(addressElement(loadInteger(k.addressField(unsafe.Offsetof(frame.NextStates))), k.outcome, uint8(unsafe.Sizeof(*frame.NextStates))), k.nextOffset.As32())
	asm.SHLQ(summaryShift, k.nextOffset)
	for i := range k.playerCount {
		label := fmt.Sprint(prefix, i)
		best, bound := emitUpdate(i)
		asm.VUCOMISD(bound, best)
		asm.JBE(operand.LabelRef(label + "Scan"))
		asm.Label(label + "Done")
		k.scans = append(k.scans, func() {
			asm.Label(label + "Scan")
			asm.CMPQ(k.addressFeedback(i, qtable.StepColumn), operand.U8(0))
			asm.JE(operand.LabelRef(label + "Done"))
			k.emitScan(label, i, best)
			asm.JMP(operand.LabelRef(label + "Done"))
		})
	}
	asm.MOVQ(k.nextOffset, k.stateOffset)
	asm.ADDQ(k.addressField(unsafe.Offsetof(frame.RowBytes)), k.row)
	asm.CMPQ(k.row, k.logEnd)
	asm.JB(operand.LabelRef("period"))
}

// emitDraw is random.Key.At for player i.
func (k *kernel) emitDraw(i int) reg.GPVirtual {
	draw := loadInteger(k.addressPlayerField(i, unsafe.Offsetof(player.Key)))
	asm.IMULQ(operand.Mem{Base: k.row, Disp: qtable.RoundKeyColumn * wordBytes}, draw)
	high := loadInteger(draw)
	asm.SHRQ(operand.U8(32), high)
	asm.XORQ(high, draw)
	asm.IMULQ(k.multiplier, draw)
	return draw
}

// emitComparison sets the carry if player i explores.
func (k *kernel) emitComparison(i int, draw reg.Register) {
	asm.CMPQ(draw, operand.Mem{Base: k.row, Disp: (qtable.FirstThresholdColumn + i) * wordBytes})
}

// emitChoice is Table.Choose. It also stores the choice in k.choices.
func (k *kernel) emitChoice(i int) operand.Op {
	draw, choice := k.emitDraw(i), asm.GP64()
	asm.MOVL(draw.As32(), choice.As32())
	asm.IMULQ(k.addressPlayerField(i, unsafe.Offsetof(player.ChoiceCount)), choice)
	asm.SHRQ(operand.U8(32), choice)
	k.emitComparison(i, draw)
	asm.CMOVQCC(k.addressSummaryField(i, unsafe.Offsetof(summary.Greedy)), choice)
	asm.MOVQ(choice, k.choices.Offset(i*wordBytes))
	return choice
}

// emitStep applies the rule of Table.Update to player i's value at entry, and returns the result. It adds the reward to the payoff.
func (k *kernel) emitStep(i int, entry operand.Mem) reg.VecVirtual {
	step, value, factor := asm.XMM(), asm.XMM(), asm.XMM()
	asm.VMOVSD(k.addressFeedback(i, qtable.StepColumn), step)
	asm.VMOVSD(addressElement(loadInteger(k.addressPlayerField(i, unsafe.Offsetof(player.Rewards))), k.outcome, wordBytes), value)
	asm.VADDSD(value, k.payoffs[i], k.payoffs[i])
	asm.VADDSD(k.addressFeedback(i, qtable.NoiseColumn), value, value)
	asm.VMULSD(step, value, value)
	asm.VSUBSD(step, k.one, factor)
	asm.VFMADD231SD(entry, factor, value)
	asm.VMULSD(k.addressPlayerField(i, unsafe.Offsetof(player.Discount)), step, factor)
	asm.VFMADD231SD(addressElement(k.summaries[i], k.nextOffset, 1).Offset(int(unsafe.Offsetof(summary.Best))), factor, value)
	asm.VMOVSD(value, entry)
	return value
}

func (k *kernel) emitGreedyUpdate(i int) (best, bound reg.VecVirtual) {
	best, bound = k.emitStep(i, k.addressSummaryField(i, unsafe.Offsetof(summary.Best))), asm.XMM()
	asm.VMOVSD(k.addressSummaryField(i, unsafe.Offsetof(summary.Bound)), bound)
	return best, bound
}

func (k *kernel) emitGeneralUpdate(i int) (best, bound reg.VecVirtual) {
	bestField, boundField := k.addressSummaryField(i, unsafe.Offsetof(summary.Best)), k.addressSummaryField(i, unsafe.Offsetof(summary.Bound))
	greedyField, choice, entry, bestAddress := k.addressSummaryField(i, unsafe.Offsetof(summary.Greedy)), loadInteger(k.choices.Offset(i*wordBytes)), k.emitRowAddress(i), asm.GP64()
	isGreedy, raised := asm.XMM(), asm.XMM()
	best, bound = asm.XMM(), asm.XMM()
	asm.LEAQ(addressElement(entry, choice, wordBytes), entry)
	asm.LEAQ(bestField, bestAddress)
	asm.CMPQ(choice, greedyField)
	asm.CMOVQEQ(bestAddress, entry)
	asm.VMOVQ(choice, isGreedy)
	asm.VMOVQ(greedyField, raised)
	asm.VPCMPEQQ(raised, isGreedy, isGreedy)
	asm.VMOVSD(bestField, best)
	asm.VMOVSD(boundField, bound)
	value := k.emitStep(i, operand.Mem{Base: entry})
	asm.VMAXSD(bound, value, raised)
	asm.VBLENDVPD(isGreedy, value, best, best)
	asm.VBLENDVPD(isGreedy, bound, raised, bound)
	asm.VMOVSD(bound, boundField)
	return best, bound
}
