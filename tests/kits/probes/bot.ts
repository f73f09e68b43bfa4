// Lets tests/kits/probe.py see the kit's model and hooks.

import type { Action, MatchEnded, MatchStarted, Player, RoundEnded, Turn } from "./kit/index.js";
import { known, note, Round, runPlayers, sample, seededRandom, unseen } from "./kit/index.js";

function show(...lists: number[][]): void {
  console.log(JSON.stringify(lists));
}

function describe(round: Round): void {
  const { toMove, points, result, table, stock, hands } = round;
  const legal = round.legalActions().map(({ kind, card }) => 1000 * kind + card);
  show(
    [toMove, ...points, ...(result ? [result.winningSide, result.ending] : [])],
    legal,
    table,
    stock,
    ...hands,
  );
}

function applies(round: Round, action: Action): boolean {
  try {
    round.apply(action);
    return true;
  } catch {
    return false;
  }
}

function follow(round: Round, actions: Action[]): void {
  for (const action of actions) {
    const next = round.copy();
    applies(next, action);
    describe(round);
    if (!applies(round, action)) {
      show();
    }
    round = next;
  }
  describe(round);
}

class Probe implements Player {
  private heard = "";

  matchStarted(seat: number, started: MatchStarted): void {
    this.heard += started.seats[seat];
  }

  async roundEnded(ended: RoundEnded): Promise<void> {
    if (ended.round === 0) {
      throw new Error("oops");
    }
    this.heard += ended.round;
  }

  matchEnded(ended: MatchEnded): void {
    console.log(this.heard + ended.dealKey);
  }

  choose({ id, matchId, observation: view, legalActions, seed }: Turn): Action {
    const random = seededRandom(id);
    if (matchId === "deal") {
      follow(Round.deal(view.rules, view.hand, view.dealer), legalActions);
    } else if (matchId === "sample") {
      show(...known(view), unseen(view));
      for (let count = 0; count < seed; count++) {
        describe(sample(view, random));
      }
    } else if (matchId === "play out") {
      let points = 0;
      for (let count = 0; count < seed; count++) {
        const round = sample(view, random);
        while (!round.result) {
          const actions = round.legalActions();
          round.apply(actions[Math.floor(random() * actions.length)]);
        }
        points += round.points[0];
      }
      show([points]);
    } else if (this.heard) {
      note(this.heard);
    }
    return legalActions[0];
  }
}

await runPlayers(() => new Probe(), { version: "probe ñ" });
