import java.util.function.ToDoubleFunction;

/**
 * Automatic play. Under the homework's rules the student's methods find the legal moves, rate them,
 * and keep the board that the next move is chosen on. Under other rules only the rating is used.
 */
public final class ArenaPlayer implements arena.PlacePlayer {
    private static final int[] COLOURS = {
        0x00BCD4, 0xFFC107, 0x9C27B0, 0x4CAF50, 0xF44336, 0x3F51B5, 0xFF9800,
    };

    private final TetrisLogic logic = ArenaSubmission.create();
    /** The board as the student's methods have left it. */
    private Cell[][] board;

    @Override
    public arena.Placement place(arena.View view) {
        if (view.setup().rules().equals("homework")) {
            return playHomework(view);
        }
        return view.choose(new ToDoubleFunction<arena.Candidate>() {
            @Override
            public double applyAsDouble(arena.Candidate candidate) {
                return rate(view, candidate);
            }
        });
    }

    @Override
    public double rate(arena.View view, arena.Candidate candidate) {
        Cell[][] shown = board == null ? cells(view.board(), 0) : TetrisFrame.cloneBoard(board);
        Cell[][] piece = cells(candidate.shape(), view.piece().index());
        Position position = new Position(candidate.position().row(), candidate.position().column());
        return logic.computeMoveQuality(shown, piece, position, nextPiece(view));
    }

    private arena.Placement playHomework(arena.View view) {
        int height = view.setup().height();
        int width = view.setup().width();
        if (board == null) {
            board = cells(view.board(), 0);
        }
        Cell[][] next = nextPiece(view);
        arena.Placement best = null;
        double most = Double.NaN;
        for (int turns = 0; turns < 4; turns++) {
            Cell[][] piece = cells(view.piece().shape(turns), view.piece().index());
            for (int column = 0; column < width; column++) {
                Position position = new Position(0, column);
                if (logic.isLegalPosition(board, piece, position)) {
                    double rating = logic.computeMoveQuality(board, piece, position, next);
                    if (best == null || rating > most || Double.isNaN(most) && !Double.isNaN(rating)) {
                        best = new arena.Placement(turns, column);
                        most = rating;
                    }
                }
            }
        }
        if (best == null) {
            throw new ArenaSubmission.Fault("isLegalPosition allows no move, although the new piece fits");
        }

        Cell[][] piece = cells(view.piece().shape(best.turns()), view.piece().index());
        if (best.column() + piece[0].length > width || piece.length > height) {
            // The referee ends the game for this.
            return best;
        }
        int row = 0;
        while (logic.isLegalPosition(board, piece, new Position(row + 1, best.column()))
                && row + piece.length < height) {
            row++;
        }
        TetrisFrame.addPieceToBoard(board, piece, new Position(row, best.column()));
        board = logic.collapseRows(board);
        String flaw = ArenaSubmission.flaw(board, height, width);
        if (flaw != null) {
            throw new ArenaSubmission.Fault("collapseRows returned " + flaw);
        }
        return best;
    }

    private static Cell[][] nextPiece(arena.View view) {
        arena.Piece next = view.nextPiece();
        return next == null ? null : cells(next.shape(0), next.index());
    }

    private static Cell[][] cells(arena.Grid grid, int type) {
        Cell[][] cells = new Cell[grid.height()][grid.width()];
        for (int row = 0; row < grid.height(); row++) {
            for (int column = 0; column < grid.width(); column++) {
                boolean isFilled = grid.isFilled(row, column);
                cells[row][column] = isFilled ? new Cell(COLOURS[type % COLOURS.length]) : new Cell();
            }
        }
        return cells;
    }
}
