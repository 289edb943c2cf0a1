// Rates every legal move by its attack and by the board that it leaves, and plays the best.
// `arena tune . --rules versus` in this folder looks for better weights.
//
// A candidate also has letter, x, y, orientation and holds. The game also has board, piece, queue,
// hold, bag, combo, back_to_back, opponent_board, opponent_pending and time_to_go.

const WEIGHTS = #{ attack: 5.0, weak_clear: -4.0, height: -0.6, holes: -7.0, bumpiness: -0.4, transitions: -1.0 };

fn quality(game, candidate) {
    let after = candidate.after;
    let is_safe = after.max_height + game.pending < 10;
    let is_weak = is_safe && after.rows_cleared > 0 && candidate.attack < 2;
    WEIGHTS.attack * candidate.attack
        + if is_weak { WEIGHTS.weak_clear } else { 0.0 }
        + WEIGHTS.height * after.landing_height
        + WEIGHTS.holes * after.holes
        + WEIGHTS.bumpiness * after.bumpiness
        + WEIGHTS.transitions * (after.row_transitions + after.column_transitions)
}

fn versus(game) {
    let best = game.candidates[0];
    let most = -1e9;
    for candidate in game.candidates {
        let rating = quality(game, candidate);
        if !candidate.tops_out && rating > most {
            best = candidate;
            most = rating;
        }
    }
    best
}
