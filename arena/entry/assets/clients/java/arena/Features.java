package arena;

/** What a move and the board after it look like, once full rows have collapsed. */
public final class Features {
    private final Json.Table table;
    private final int candidate;

    Features(Json.Table table, int candidate) {
        this.table = table;
        this.candidate = candidate;
    }

    /** The features of the candidate that {@link QualityPlayer} is asked about. */
    public static Features after(Board board, Shape piece, Position position) {
        for (Candidate candidate : board.view.candidates()) {
            if (candidate.shape() == piece && candidate.placement().column() == position.column()) {
                return candidate.features();
            }
        }
        throw new IllegalArgumentException("no candidate has this shape at " + position);
    }

    /** One feature, by a name such as {@code landing_height}. */
    public double get(String name) {
        return table.list(name)[candidate];
    }

    /** The height of the piece's middle where it locked. */
    public double landingHeight() {
        return get("landing_height");
    }

    /** The rows cleared, times the piece's own cells in them. */
    public int erodedCells() {
        return (int) get("eroded_cells");
    }

    /** Changes between filled and empty along all rows. */
    public int rowTransitions() {
        return (int) get("row_transitions");
    }

    /** Changes between filled and empty up all columns. */
    public int columnTransitions() {
        return (int) get("column_transitions");
    }

    /** Empty cells below the top of their column. */
    public int holes() {
        return (int) get("holes");
    }

    /** Each empty cell between two filled ones, and the run of empty cells beneath it. */
    public int wells() {
        return (int) get("wells");
    }

    /** Filled cells above the lowest hole of their column. */
    public int holeDepth() {
        return (int) get("hole_depth");
    }

    /** Rows with one hole or more. */
    public int rowsWithHoles() {
        return (int) get("rows_with_holes");
    }

    /** How many of the steps -2 to 2 occur between neighbouring columns. */
    public int diversity() {
        return (int) get("diversity");
    }

    /** The height of the highest column. */
    public int maxHeight() {
        return (int) get("max_height");
    }

    /** The sum of the columns' heights. */
    public int aggregateHeight() {
        return (int) get("aggregate_height");
    }

    /** The sum of the differences in height between neighbouring columns. */
    public int bumpiness() {
        return (int) get("bumpiness");
    }

    /** The rows that the move cleared. */
    public int rowsCleared() {
        return (int) get("rows_cleared");
    }
}
