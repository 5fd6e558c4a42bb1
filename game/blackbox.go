package game

// BlackBox is an arena that is known only by playing it, such as the user's program. The engine asks it
// once for each query that the learners make, and about nothing that they might have played. It is
// also a [GapEvaluator].
type BlackBox interface {
	// QueryFeedback records a query. choices has the indices that were sampled from actions, or is nil. A
	// reply is zero where it was not received, and has a gradient only if gradients is true.
	QueryFeedback(actions, choices Profile, gradients bool) []Reply
}
