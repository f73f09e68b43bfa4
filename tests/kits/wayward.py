"""Each kit's starter, changed to misbehave in the matches named "hang", "slow" and "throw"."""

from brisca.new_bot import TEMPLATES
from brisca.v1.referee_pb2 import Turn
from tests.kits.projects import build_variant

_FIRST_LINE = "// An exchange or a Black Hand comes after the plays."
# They spin, as a search would. The error is too long to send, and a cut by bytes falls inside a character.
_MISCHIEF = {
    "typescript": """
        const until = Date.now() + (turn.matchId === "slow" ? 300 : 0);
        while (turn.matchId === "hang" || Date.now() < until);
        if (turn.matchId === "throw") throw new Error("oops" + "€".repeat(3000));
    """,
    "go": """
        for began := time.Now(); turn.MatchId == "hang" ||
            turn.MatchId == "slow" && time.Since(began) < 300*time.Millisecond; {
        }
        if turn.MatchId == "throw" { panic("oops" + strings.Repeat("€", 3000)) }
    """,
    "java": """
        long until = System.currentTimeMillis() + (turn.getMatchId().equals("slow") ? 300 : 0);
        while (turn.getMatchId().equals("hang") || System.currentTimeMillis() < until) {}
        if (turn.getMatchId().equals("throw")) throw new IllegalStateException("oops" + "€".repeat(3000));
    """,
    "rust": """
        let began = std::time::Instant::now();
        while turn.match_id == "hang" || turn.match_id == "slow" && began.elapsed().as_millis() < 300 {}
        if turn.match_id == "throw" { panic!("oops{}", "€".repeat(3000)); }
    """,
    "cpp": """
        const auto until = std::chrono::steady_clock::now() + std::chrono::milliseconds(
            turn.match_id() == "hang" ? 3'600'000 : turn.match_id() == "slow" ? 300 : 0);
        while (std::chrono::steady_clock::now() < until) {}
        std::string text = "oops";
        for (int i = 0; i < 3000; ++i) text += "€";
        if (turn.match_id() == "throw") throw std::runtime_error(turn.id() % 2 ? text : "oops€\\xff");
    """,
}
_IMPORTS = {
    "go": ('"slices"', '"slices"; "strings"; "time"'),
    "cpp": ("#include <tuple>", "#include <chrono>\n#include <stdexcept>\n#include <tuple>"),
}


def turn(number, match_id="quick"):
    """The starter answers it with the 4 of copas."""
    hand = [101, 204, 412]
    return Turn(
        id=number,
        match_id=match_id,
        observation={"rules": {"players": 2}, "hand": hand, "trump": "SUIT_OROS", "table": {}},
        legal_actions=[{"kind": "ACTION_KIND_PLAY", "card": card} for card in hand],
    )


def build_wayward(language, starter, folder):
    original = (starter / TEMPLATES[language].strategy).read_text(encoding="utf-8")
    assert _FIRST_LINE in original
    changed = original.replace(_FIRST_LINE, _MISCHIEF[language]).replace(*_IMPORTS.get(language, ("", "")))
    return build_variant(language, starter, folder, changed)
