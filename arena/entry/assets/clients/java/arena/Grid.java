package arena;

/** A rectangle of cells, each filled or empty. Row 0 is the top. */
public abstract class Grid {
    private final String[] rows;

    Grid(Json rows) {
        this.rows = rows.asStrings();
    }

    /** The number of columns. */
    public final int width() {
        return rows[0].length();
    }

    /** The number of rows. */
    public final int height() {
        return rows.length;
    }

    /** Whether this cell is filled; one that lies outside is not. */
    public final boolean isFilled(int row, int column) {
        boolean isInside = row >= 0 && row < height() && column >= 0 && column < width();
        return isInside && rows[row].charAt(column) == '#';
    }

    /** A line for each row, with {@code #} for a filled cell. */
    @Override
    public final String toString() {
        return String.join("\n", rows);
    }
}
