package settle

import (
	"slices"

	"example.com/settle.git/external"
	"example.com/settle.git/game"
	"example.com/settle.git/learn"
)

func isExternalRule(rule learn.Rule) bool {
	_, ok := rule.(external.SessionBinder[learn.Rule])
	return ok
}

// NeedsExternalProgram reports whether the game or a learner is the user's program.
func (e Experiment) NeedsExternalProgram() bool {
	_, isExternalGame := e.Game.(external.Simulator)
	return isExternalGame || slices.ContainsFunc(e.Learners, isExternalRule)
}

// checkExternalProgram refuses an experiment that does not fit its program, or the lack of one.
func (e Experiment) checkExternalProgram() error {
	const usage = "an experiment never starts one, so name it on the command line: settle run INPUT -- PROGRAM ARGS"
	g, isExternalGame := e.Game.(external.Simulator)
	switch hasExternalRule := slices.ContainsFunc(e.Learners, isExternalRule); {
	case hasExternalRule && game.ResolveTraits(e.Game).Bayesian:
		return game.NewInputError("learner", "external cannot play a game with private values; write the rule as a formula")
	case isExternalGame && !e.Program.IsSet():
		return game.NewInputError("game.type", "external needs your program; "+usage)
	case hasExternalRule && !e.Program.IsSet():
		return game.NewInputError("learner", "external needs your program; "+usage)
	case isExternalGame:
		for group := range e.Game.Groups() {
			if err := g.CheckCompatibility(e.Feedback.ForGroup(group).EffectiveKind(), e.Until > 0); err != nil {
				return err
			}
		}
	}
	return nil
}

// bindExternalSession returns the experiment with its external game and learners connected to session.
func (e Experiment) bindExternalSession(session *external.Session) Experiment {
	e.Threads, e.Learners = 1, slices.Clone(e.Learners) // one thread makes the order of requests deterministic
	if g, ok := e.Game.(external.Simulator); ok {
		e.Game, e.RecordExact = g.WithSession(session), true
	}
	for i, rule := range e.Learners {
		if binder, ok := rule.(external.SessionBinder[learn.Rule]); ok {
			e.Learners[i] = binder.WithSession(session)
		}
	}
	return e
}
