/**
 * Your homework. TetrisLogic.java says what each method must do.
 *
 * <p>In this folder, {@code arena grade .} marks it, {@code arena play --bot .} checks your first two
 * methods while you play, and {@code arena watch . --rules homework} shows it playing.
 */
public class Tetris implements TetrisLogic {
    @Override
    public boolean isLegalPosition(Cell[][] board, Cell[][] piece, Position position) {
        // TODO: refuse a piece that is partly off the board, or on a filled cell.
        return true;
    }

    @Override
    public Cell[][] collapseRows(Cell[][] board) {
        // TODO: take out the full rows.
        return TetrisFrame.cloneBoard(board);
    }

    @Override
    public double computeMoveQuality(
            Cell[][] board, Cell[][] piece, Position position, Cell[][] nextPiece) {
        // TODO: let the piece fall on a copy of the board, and rate a lower stack higher.
        return 0;
    }
}
