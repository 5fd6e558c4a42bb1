package game

import "example.com/settle.git/tape"

// DomainChecker is an arena in which some profiles have no finite payoffs, as when gains make a system
// unstable. A replicate that plays one ends there, as diverged.
type DomainChecker interface {
	// IsInDomain records 1 where the payoffs of a profile are finite, and 0 elsewhere.
	IsInDomain(actions Profile) *tape.Value
	// DescribeFailure says in a clause what is wrong with a profile outside the domain. It returns "" for one
	// inside it whose gap is infinite, and play then continues.
	DescribeFailure(profile [][]float64) string
}
