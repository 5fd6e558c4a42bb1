package catalog

import (
	"example.com/settle.git/internal/input/spec"
	"example.com/settle.git/learn"
	"example.com/settle.git/learn/reply"
)

var fixedLearner = spec.Learner{
	Name: "fixed",
	Read: func(spec.Node) learn.Rule { return learn.Fixed{} },
}

var uniformLearner = spec.Learner{
	Name: "uniform",
	Read: func(spec.Node) learn.Rule { return learn.Uniform{} },
}

var betterReplyLearner = spec.Learner{
	Name: "better-reply",
	Read: func(spec.Node) learn.Rule { return reply.BetterReply{} },
}
