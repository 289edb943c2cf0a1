/** The homework's reference solution. */
public class Solution implements TetrisLogic {
    @Override
    public boolean isLegalPosition(Cell[][] board, Cell[][] piece, Position position) {
        int top = position.getRow();
        int left = position.getColumn();
        if (top < 0 || top + piece.length > board.length) {
            return false;
        }
        if (left < 0 || left + piece[0].length > board[0].length) {
            return false;
        }
        for (int row = 0; row < piece.length; row++) {
            for (int column = 0; column < piece[row].length; column++) {
                if (piece[row][column].isFilled() && board[top + row][left + column].isFilled()) {
                    return false;
                }
            }
        }
        return true;
    }

    @Override
    public Cell[][] collapseRows(Cell[][] board) {
        Cell[][] result = new Cell[board.length][];
        int into = board.length;
        for (int row = board.length - 1; row >= 0; row--) {
            if (countFilled(board[row]) < board[row].length) {
                result[--into] = board[row].clone();
            }
        }
        while (into > 0) {
            result[--into] = emptyRow(board[0].length);
        }
        return result;
    }

    @Override
    public double computeMoveQuality(
            Cell[][] board, Cell[][] piece, Position position, Cell[][] nextPiece) {
        int row = position.getRow();
        while (isLegalPosition(board, piece, new Position(row + 1, position.getColumn()))) {
            row++;
        }
        Cell[][] after = TetrisFrame.cloneBoard(board);
        TetrisFrame.addPieceToBoard(after, piece, new Position(row, position.getColumn()));
        int h = height(collapseRows(after));
        return 1.0 / (1 + h);
    }

    private static int height(Cell[][] board) {
        int top = 0;
        while (top < board.length && countFilled(board[top]) == 0) {
            top++;
        }
        return board.length - top;
    }

    private static int countFilled(Cell[] row) {
        int count = 0;
        for (Cell cell : row) {
            count += cell.isFilled() ? 1 : 0;
        }
        return count;
    }

    private static Cell[] emptyRow(int width) {
        Cell[] row = new Cell[width];
        java.util.Arrays.fill(row, new Cell());
        return row;
    }
}
