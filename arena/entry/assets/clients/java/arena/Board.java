package arena;

/** The settled cells, without the active piece. */
public final class Board extends Grid {
    final View view;

    Board(Json rows, View view) {
        super(rows);
        this.view = view;
    }

    /** For each column, how far its highest filled cell is above the floor. */
    public int[] heights() {
        int[] heights = new int[width()];
        for (int column = 0; column < heights.length; column++) {
            int row = 0;
            while (row < height() && !isFilled(row, column)) {
                row++;
            }
            heights[column] = height() - row;
        }
        return heights;
    }
}
