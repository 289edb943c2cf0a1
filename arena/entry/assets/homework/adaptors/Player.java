package tetrisarena;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.util.function.ToDoubleFunction;

/** A solution as a contestant. Under other rules than the homework's, only its rating is used. */
public final class Player implements arena.PlacePlayer {
    private final Solution solution;
    private Automatic game;

    /** Loads the solution in the current folder. */
    public Player() throws IOException {
        solution = new Solution(Solution.read());
    }

    @Override
    public arena.Placement place(arena.View view) {
        if (!view.setup().rules().equals("homework") || view.setup().isVersus()) {
            return view.choose(new ToDoubleFunction<arena.Candidate>() {
                @Override
                public double applyAsDouble(arena.Candidate candidate) {
                    return rate(view, candidate);
                }
            });
        }
        try {
            if (game == null) {
                game = new Automatic(solution, grid(view.board(), 0));
            }
            int[] move = game.move(grid(view.piece()), grid(view.nextPiece()), false);
            return new arena.Placement(move[0], move[1]);
        } catch (Exception thrown) {
            throw Player.<RuntimeException>rethrown(thrown);
        }
    }

    @Override
    public double rate(arena.View view, arena.Candidate candidate) {
        Framework framework = solution.framework;
        try {
            return solution.computeMoveQuality(
                    game == null ? framework.cells(grid(view.board(), 0)) : game.board(),
                    framework.cells(grid(candidate.shape(), view.piece().index())),
                    framework.position(candidate.position().row(), candidate.position().column()),
                    view.nextPiece() == null ? null : framework.cells(grid(view.nextPiece())));
        } catch (Exception thrown) {
            throw Player.<RuntimeException>rethrown(thrown);
        }
    }

    /** Throws what the student's method threw, so that the client reports the student's line. */
    @SuppressWarnings("unchecked")
    private static <T extends Throwable> T rethrown(Exception thrown) throws T {
        throw (T) (thrown instanceof InvocationTargetException ? thrown.getCause() : thrown);
    }

    private static int[][] grid(arena.Piece piece) {
        return grid(piece.shape(0), piece.index());
    }

    private static int[][] grid(arena.Grid cells, int type) {
        int[][] grid = new int[cells.height()][cells.width()];
        for (int row = 0; row < cells.height(); row++) {
            for (int column = 0; column < cells.width(); column++) {
                grid[row][column] = cells.isFilled(row, column) ? type % Framework.COLOURS.length : Framework.EMPTY;
            }
        }
        return grid;
    }
}
