package arena;

/** A tick-level answer. */
public enum Move {
    NONE,
    LEFT,
    RIGHT,
    DROP,
    CLOCKWISE,
    COUNTER_CLOCKWISE
}
