package hmarl

import (
	"example.com/settle.git/game"
	"example.com/settle.git/learn"
	"example.com/settle.git/rollout"
	"example.com/settle.git/space"
	"example.com/settle.git/tape"
)

// A team joins the players of a batch to a planner for each replicate.
type team struct {
	Rule
	known     rollout.Environment
	planners  []*planner
	members   []*teamLearner
	firstSeat learn.Seat // whose schedules the team follows
}

type teamLearner struct {
	*team
	index         int
	set           *space.Set
	policy        *tape.Var   // the last iterate
	sampledPolicy *tape.Value // in the round being recorded
}

// Start implements [learn.Rule].
func (t *team) Start(seat learn.Seat) (learn.Learner, error) {
	if err := t.validate(); err != nil {
		return nil, err
	}
	for len(t.planners) < seat.Start.Batch().ReplicateCount() {
		p, err := newPlanner(t.Rule, t.known, seat.Start.Batch())
		if err != nil {
			return nil, err
		}
		t.planners = append(t.planners, p)
	}
	for r, p := range t.planners {
		p.setWidths = append(p.setWidths, seat.Set.Width().MaxComponent().Array().At(0, 0, r))
	}
	if len(t.members) == 0 {
		t.firstSeat = seat
	}
	m := &teamLearner{team: t, index: len(t.members), set: seat.Set, policy: seat.Set.Var(seat.Start)}
	t.members = append(t.members, m)
	return m, nil
}

func (m *teamLearner) Decide() learn.Decision {
	if m.index == 0 {
		m.recordPlan()
	}
	return learn.Decision{Action: m.sampledPolicy, Memo: []*tape.Value{m.batch().Round()}}
}

func (t *team) batch() *tape.Batch { return t.members[0].set.Crowd.Batch() }

func (t *team) recordPlan() {
	const settingCount = 3
	b := t.batch()
	inputs, shapes := []*tape.Value{b.Draws("plan", 1).Uniform(), t.Width.CurrentValue(t.firstSeat), t.Step.CurrentValue(t.firstSeat)}, []tape.Shape{}
	for _, m := range t.members {
		shape := tape.Shape{Size: m.set.Size()}
		inputs, shapes = append(inputs, m.policy.Get()), append(shapes, shape, shape)
	}
	planned := b.Apply(inputs, shapes, func(round int, in, out []tape.Array) error {
		for r, p := range t.planners {
			key, scale := rollout.ConvertDrawToKey(in[0].At(0, 0, r)), rollout.SearchScale{Width: in[1].At(0, 0, 0), Step: in[2].At(0, 0, 0)}
			last, sampled := p.planEpisode(round, rollout.ReadJointPolicy(in[settingCount:], r), scale, key)
			for i := range t.members {
				out[2*i].WritePlayer(last[i], 0, r)
				out[2*i+1].WritePlayer(sampled[i], 0, r)
			}
		}
		return nil
	})
	for i, m := range t.members {
		m.policy.Set(m.set.Nearest(planned[2*i]))
		m.sampledPolicy = m.set.Nearest(planned[2*i+1])
	}
}

func (m *teamLearner) Learn(memo []*tape.Value, o learn.Outcome) {
	episode := make([]float64, o.Signal.Size)
	m.batch().Apply([]*tape.Value{o.Arrived, memo[0], o.Signal}, nil, func(_ int, in, _ []tape.Array) error {
		for r, p := range m.planners {
			if in[0].At(0, 0, r) == 0 {
				continue
			}
			if err := p.model.addEpisode(int(in[1].At(0, 0, r)), in[2].ReadPlayer(episode, 0, r)); err != nil {
				return err
			}
		}
		return nil
	})
}

func (m *teamLearner) Strategy() *tape.Value { return m.policy.Get() }

// Metrics implements [learn.Reporter].
func (t *team) Metrics() []game.Metric {
	b := t.batch()
	gap := b.Transform([]*tape.Value{b.Draws("cce error", 1).Uniform()}, tape.Shape{Size: 1}, func(in []tape.Array, out tape.Array) {
		for r, p := range t.planners {
			out.Data[r] = p.estimateCCEError(rollout.ConvertDrawToKey(in[0].At(0, 0, r)))
		}
	})
	return []game.Metric{{Name: "cce_error_estimate", Value: gap}}
}
