package rundata

// Iterates describes the recorded strategies of a run: an array of the shape (replicates, samples, components), in
// which sample k is the profile after round (k + 1) × Every. The samples after a replicate's last round are NaN.
type Iterates struct {
	Every int    `json:"every"`
	Shape [3]int `json:"shape"`
	// Path names the .npy file that holds the array. If it is empty, Values holds it in row-major order.
	Path   string    `json:"-"`
	Values []float64 `json:"-"`
}

// Sample returns the part of Values that holds one profile.
func (x *Iterates) Sample(replicate, sample int) []float64 {
	return x.Values[(replicate*x.Shape[1]+sample)*x.Shape[2]:][:x.Shape[2]]
}

// Cluster is a point at which some replicates ended.
type Cluster struct {
	// Profile is the answer of the replicate nearest to the cluster's mean, with a vector for each player.
	Profile [][]float64 `json:"profile"`
	Count   int         `json:"count"`
	// Label is a short name for Profile, such as "stag/stag".
	Label string `json:"label"`
	// Replicates lists the indices of the members.
	Replicates []int `json:"-"`
}
