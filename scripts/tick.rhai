// Answers every tick, so it plays `challenge` only. It picks a goal for each new piece, and steers.

// Functions find this as `this.goal`, and it lasts from call to call.
let goal = ();

fn cost(candidate) {
    let after = candidate.after;
    let cost = after.landing_height + after.row_transitions + after.column_transitions
        + 4 * after.holes + after.wells;
    if candidate.tops_out { cost + 1e9 } else { cost }
}

fn cheapest(candidates) {
    let costs = candidates.map(|candidate| cost(candidate));
    candidates[costs.index_of(costs.order()[0])]
}

fn tetris(game) {
    if game.is_new_piece {
        this.goal = cheapest(game.candidates);
    }
    let falling = game.falling;
    if falling.turns != this.goal.turns {
        if this.goal.turns == 3 { Move::CounterClockwise } else { Move::Clockwise }
    } else if falling.position.column > this.goal.column {
        Move::Left
    } else if falling.position.column < this.goal.column {
        Move::Right
    } else {
        Move::Drop
    }
}
