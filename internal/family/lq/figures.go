package lq

import (
	"example.com/settle.git/game"
	"example.com/settle.git/game/lq"
)

func hasVectorField(g game.Game) bool {
	_, ok := g.(*lq.Game)
	return ok
}
