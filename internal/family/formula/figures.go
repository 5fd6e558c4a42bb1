package formula

import (
	"example.com/settle.git/game"
	"example.com/settle.git/game/formula"
)

func hasVectorField(g game.Game) bool {
	_, ok := g.(*formula.Game)
	return ok
}
