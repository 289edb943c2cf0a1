package tetrisarena;

import java.util.Arrays;

/** Correct methods for any framework. The grader patches calls to them into a solution. */
public final class Reference {
    static Framework framework;

    private Reference() {}

    /** Whether the piece is wholly on the board, and on no filled cell. */
    public static <C> boolean isLegalPosition(C[][] board, C[][] piece, Object position) {
        try {
            int top = framework.row(position);
            int left = framework.column(position);
            if (top < 0 || left < 0 || top + piece.length > board.length || left + piece[0].length > board[0].length) {
                return false;
            }
            for (int row = 0; row < piece.length; row++) {
                for (int column = 0; column < piece[row].length; column++) {
                    if (framework.isFilled(board[top + row][left + column]) && framework.isFilled(piece[row][column])) {
                        return false;
                    }
                }
            }
            return true;
        } catch (ReflectiveOperationException thrown) {
            throw new IllegalStateException(thrown);
        }
    }

    /** Returns a new board without the full rows. */
    @SuppressWarnings("unchecked")
    public static <C> C[][] collapseRows(C[][] board) {
        try {
            C[][] result = board.clone();
            int into = board.length;
            for (int row = board.length - 1; row >= 0; row--) {
                int column = 0;
                while (column < board[row].length && framework.isFilled(board[row][column])) {
                    column++;
                }
                if (column < board[row].length) {
                    result[--into] = board[row].clone();
                }
            }
            while (into > 0) {
                result[--into] = board[0].clone();
                Arrays.fill(result[into], (C) framework.cell(Framework.EMPTY));
            }
            return result;
        } catch (Exception thrown) {
            throw new IllegalStateException(thrown);
        }
    }
}
