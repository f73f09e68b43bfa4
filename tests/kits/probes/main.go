// Lets tests/kits/probe.py see the kit's model and hooks.
package main

//go:generate go run ./tools/protogen
//go:generate go build -buildvcs=false -o bin/ .

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"

	pb "briscabot/briscav1"
	"briscabot/kit"
)

func show(lists ...[]pb.Card) {
	fmt.Fprintln(os.Stdout, strings.ReplaceAll(fmt.Sprintf("%d", lists), " ", ","))
}

func describe(round *kit.Round) {
	state := []pb.Card{pb.Card(round.ToMove), pb.Card(round.Points[0]), pb.Card(round.Points[1])}
	if round.Result != nil {
		state = append(state, pb.Card(round.Result.WinningSide), pb.Card(round.Result.Ending))
	}
	var legal []pb.Card
	for _, action := range round.LegalActions() {
		legal = append(legal, 1000*pb.Card(action.Kind)+action.Card)
	}
	show(append([][]pb.Card{state, legal, round.Table, round.Stock}, round.Hands...)...)
}

func follow(round *kit.Round, actions []*pb.Action) {
	for _, action := range actions {
		next := round.Clone()
		_ = next.Apply(action)
		describe(round)
		if round.Apply(action) != nil {
			show()
		}
		round = next
	}
	describe(round)
}

type probe struct {
	kit.NoHooks
	heard string
}

func (p *probe) MatchStarted(seat uint32, started *pb.MatchStarted) {
	p.heard += started.Seats[seat]
}

func (p *probe) RoundEnded(ended *pb.RoundEnded) {
	if ended.Round == 0 {
		panic("oops")
	}
	p.heard += fmt.Sprint(ended.Round)
}

func (p *probe) MatchEnded(ended *pb.MatchEnded) { fmt.Println(p.heard + ended.DealKey) }

func (p *probe) Choose(turn *pb.Turn) *pb.Action {
	view, random := turn.Observation, rand.New(rand.NewPCG(1, uint64(turn.Id)))
	switch turn.MatchId {
	case "deal":
		follow(kit.Deal(view.Rules, view.Hand, int(view.Dealer)), turn.LegalActions)
	case "sample":
		show(append(kit.Known(view), kit.Unseen(view))...)
		for range turn.Seed {
			describe(kit.Sample(view, random))
		}
	case "play out":
		points := 0
		for range turn.Seed {
			round := kit.Sample(view, random)
			for round.Result == nil {
				actions := round.LegalActions()
				_ = round.Apply(actions[random.IntN(len(actions))])
			}
			points += round.Points[0]
		}
		show([]pb.Card{pb.Card(points)})
	default:
		if p.heard != "" {
			kit.Note(p.heard)
		}
	}
	return turn.LegalActions[0]
}

func main() {
	kit.RunPlayers(func() kit.Player { return &probe{} }, kit.WithVersion("probe ñ"))
}
