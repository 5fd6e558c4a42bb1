package spec

// StoredLearnerReason follows the learner's type in [Document.LearnerChoice] if stored work decided it.
const StoredLearnerReason = ", because the earlier work in the output directory used it"

// Format1Defaults selects the learner that made work of format 1. That learner had neither momentum
// nor an anchor by default.
type Format1Defaults struct {
	// Learner is the type that Settle picked then, or "" if it was not recorded.
	Learner string
}

// UseFormat1Defaults makes an experiment without a sweep read its learner with [Format1Defaults].
func (s *Study) UseFormat1Defaults() { s.template.Format1 = &Format1Defaults{} }
