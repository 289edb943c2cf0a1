package arena;

/** A place-level answer: how to turn the piece, and where to let it fall. */
public final class Placement {
    private final int turns;
    private final int column;
    /** Where it locks, if it takes a route of its own; otherwise -1. */
    final int slideRow;

    public Placement(int turns, int column) {
        this(turns, column, -1);
    }

    Placement(int turns, int column, int slideRow) {
        this.turns = turns;
        this.column = column;
        this.slideRow = slideRow;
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
                && ((Placement) other).column == column
                && ((Placement) other).slideRow == slideRow;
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
