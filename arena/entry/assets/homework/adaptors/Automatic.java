package tetrisarena;

/**
 * One game of automatic play. The student's methods find the legal moves, rate them, and keep the
 * board that the next move is chosen on. The engine's `player/homework.rs` does the same for scripts.
 */
final class Automatic {
    private final Solution solution;
    private final Framework framework;
    private final int height;
    private final int width;
    private Object[][] board;

    Automatic(Solution solution, int[][] start) throws Exception {
        this.solution = solution;
        framework = solution.framework;
        height = start.length;
        width = start[0].length;
        board = framework.cells(start);
    }

    /** A copy of the board as the student's methods have left it. */
    Object[][] board() {
        return Framework.copy(board);
    }

    /**
     * Plays one piece, and returns its turns and its column. A turn that repeats an earlier shape
     * is never the first best, so the grader saves a third of the calls by skipping it.
     */
    int[] move(int[][] unturned, int[][] nextPiece, boolean skipsRepeats) throws Exception {
        Object[][] next = framework.cells(nextPiece);
        int[] best = null;
        int[][] chosen = null;
        double most = Double.NaN;
        int[][] shape = unturned;
        for (int turns = 0; turns < 4; turns++, shape = turned(shape)) {
            if (skipsRepeats && turns > 0 && isSameShape(shape, unturned)) {
                break;
            }
            Object[][] piece = framework.cells(shape);
            for (int column = 0; column < width; column++) {
                if (solution.isLegalPosition(board, piece, framework.position(0, column))) {
                    double rating = solution.computeMoveQuality(board, piece, framework.position(0, column), next);
                    if (best == null || rating > most || Double.isNaN(most) && !Double.isNaN(rating)) {
                        best = new int[] {turns, column};
                        chosen = shape;
                        most = rating;
                    }
                }
            }
        }
        if (best == null) {
            throw new Fault("isLegalPosition allows no move, although the new piece fits");
        }
        // Otherwise the referee ends the game.
        if (best[1] + chosen[0].length <= width && chosen.length <= height) {
            drop(chosen, best[1]);
        }
        return best;
    }

    private void drop(int[][] shape, int left) throws Exception {
        Object[][] piece = framework.cells(shape);
        int top = 0;
        while (solution.isLegalPosition(board, piece, framework.position(top + 1, left)) && top + shape.length < height) {
            top++;
        }
        for (int row = 0; row < shape.length; row++) {
            for (int column = 0; column < shape[row].length; column++) {
                if (shape[row][column] != Framework.EMPTY) {
                    board[top + row][left + column] = piece[row][column];
                }
            }
        }
        board = solution.collapseRows(board);
        String flaw = Solution.flaw(board, height, width);
        for (int cell = 0; flaw == null && cell < height * width; cell++) {
            if (board[cell / width][cell % width] == null) {
                flaw = "a board with null in row " + cell / width + ", column " + cell % width;
            }
        }
        if (flaw != null) {
            throw new Fault("collapseRows returned " + flaw);
        }
    }

    private static boolean isSameShape(int[][] one, int[][] other) {
        boolean isSame = one.length == other.length;
        for (int row = 0; isSame && row < one.length; row++) {
            for (int column = 0; column < one[row].length; column++) {
                isSame &= (one[row][column] == Framework.EMPTY) == (other[row][column] == Framework.EMPTY);
            }
        }
        return isSame;
    }

    private static int[][] turned(int[][] shape) {
        int[][] turned = new int[shape[0].length][shape.length];
        for (int row = 0; row < shape.length; row++) {
            for (int column = 0; column < turned.length; column++) {
                turned[column][shape.length - 1 - row] = shape[row][column];
            }
        }
        return turned;
    }
}
