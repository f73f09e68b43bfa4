// A Brisca bot. Change choose, then try it from this folder: brisca run . house:greedy
//
// proto/brisca/v1/ describes everything in a turn.
package main

//go:generate go run ./tools/protogen
//go:generate go build -buildvcs=false -o bin/ .

import (
	"cmp"
	"slices"

	pb "briscabot/briscav1"
	"briscabot/kit"
)

// choose takes each trick that it can, as cheaply as it can.
func choose(turn *pb.Turn) *pb.Action {
	// An exchange or a Black Hand comes after the plays.
	if last := turn.LegalActions[len(turn.LegalActions)-1]; last.Kind != pb.ActionKind_ACTION_KIND_PLAY {
		return last
	}
	view := turn.Observation
	cheapestFirst := slices.SortedFunc(slices.Values(view.Hand), func(a, b pb.Card) int {
		return cmp.Or(cmp.Compare(cost(a, view.Trump), cost(b, view.Trump)), cmp.Compare(a, b))
	})
	if seat, best, ok := kit.Winning(view); ok && seat%2 != view.Seat%2 {
		for _, card := range cheapestFirst {
			if kit.Beats(card, best, view.Trump) {
				return kit.Play(card)
			}
		}
	}
	return kit.Play(cheapestFirst[0])
}

// cost ranks any trump above any other card, then goes by points, then by strength.
func cost(card pb.Card, trump pb.Suit) int {
	value := 10*kit.Points(card) + kit.Strength(card)
	if kit.Suit(card) == trump {
		value += 1000
	}
	return value
}

func main() {
	kit.Run(choose)
}
