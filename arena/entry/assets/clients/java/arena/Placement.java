package arena;

/** A place-level answer: how to turn the piece, and where to let it fall. */
public final class Placement {
    private final int turns;
    private final int column;

    public Placement(int turns, int column) {
        this.turns = turns;
        this.column = column;
    }

    /** Clockwise quarter turns, 0 to 3. */
    public int turns() {
        return turns;
    }

    /** The column of the turned piece's leftmost cell. */
    public int column() {
        return column;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Placement
                && ((Placement) other).turns == turns
                && ((Placement) other).column == column;
    }

    @Override
    public int hashCode() {
        return 257 * turns + column;
    }

    @Override
    public String toString() {
        return "Placement[turns=" + turns + ", column=" + column + "]";
    }
}
