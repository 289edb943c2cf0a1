package arena;

/** Answers every tick with a move. Plays {@code challenge} only. */
public interface TickPlayer extends Player {
    /** The move for this tick. */
    Move tetris(View view);
}
