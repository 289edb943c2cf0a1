package arena;

/** The top-left cell of a shape's tight bounding box. */
public final class Position {
    private final int row;
    private final int column;

    public Position(int row, int column) {
        this.row = row;
        this.column = column;
    }

    /** Row 0 is the top of the board, and negative rows lie above it. */
    public int row() {
        return row;
    }

    /** Counted from the left. */
    public int column() {
        return column;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Position
                && ((Position) other).row == row
                && ((Position) other).column == column;
    }

    @Override
    public int hashCode() {
        return 257 * row + column;
    }

    @Override
    public String toString() {
        return "Position[row=" + row + ", column=" + column + "]";
    }
}
