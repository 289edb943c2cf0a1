// Answers once a piece. It keeps the stack low and even, and buries as few cells as it can.

fn cost(board) {
    board.aggregate_height + 6 * board.holes + board.bumpiness
}

fn place(game) {
    let candidates = game.candidates;
    let best = candidates[0];
    let least = ();
    for candidate in candidates {
        if candidate.tops_out {
            continue;
        }
        let cost = cost(candidate.after);
        if least == () || cost < least {
            best = candidate;
            least = cost;
        }
    }
    best
}
