package tetrisarena;

import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;

/** Puts the grader's questions to a solution. The grader's `solution.rs` describes the format. */
public final class Session {
    private static final String[] ARGUMENTS = {"board", "piece", "next"};

    private final Solution solution;
    private final Framework framework;
    private Object[][] lastResult = {};
    private Automatic game;

    private Session(Solution solution) {
        this.solution = solution;
        framework = solution.framework;
    }

    /** Answers until its input ends. */
    public static void main(String[] unused) throws IOException {
        BufferedReader questions = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        OutputStream answers = new FileOutputStream(FileDescriptor.out);
        System.setIn(InputStream.nullInputStream());
        System.setOut(new Silent());
        System.setErr(System.out);
        String[] classes = Solution.read();
        Session session = null;
        for (String line = questions.readLine(); line != null; line = questions.readLine()) {
            String answer = "= ready";
            try {
                if (line.equals("load")) {
                    session = new Session(new Solution(classes));
                } else if (session != null) {
                    answer = session.answer(line.split(" "));
                }
            } catch (Throwable thrown) {
                answer = failure(thrown);
            }
            answers.write((answer + "\n").getBytes(StandardCharsets.UTF_8));
        }
    }

    private static String failure(Throwable thrown) {
        Throwable cause = thrown instanceof InvocationTargetException ? thrown.getCause() : thrown;
        return cause instanceof Fault ? "! " + cause.getMessage() : "! threw " + Fault.describe(cause);
    }

    private String answer(String[] words) throws Exception {
        switch (words[0]) {
            case "start":
                solution.renew();
                game = new Automatic(solution, grid(words[1]));
                return "= ready";
            case "move":
                int[] move = game.move(grid(words[1]), grid(words[2]), true);
                return "= " + move[0] + " " + move[1];
            default:
                return call(words);
        }
    }

    private String call(String[] words) throws Exception {
        int[][][] grids = {grid(words[0]), words.length > 1 ? grid(words[1]) : null, words.length > 4 ? grid(words[4]) : null};
        Object[][][] arguments = new Object[grids.length][][];
        Object[][][] originals = new Object[grids.length][][];
        for (int i = 0; i < grids.length && grids[i] != null; i++) {
            arguments[i] = framework.cells(grids[i]);
            originals[i] = Framework.copy(arguments[i]);
        }
        String answer;
        try {
            if (words.length == 1) {
                answer = collapse(arguments[0]);
            } else {
                Object position = framework.position(Integer.parseInt(words[2]), Integer.parseInt(words[3]));
                answer = words.length == 4
                        ? "= " + solution.isLegalPosition(arguments[0], arguments[1], position)
                        : "= " + solution.computeMoveQuality(arguments[0], arguments[1], position, arguments[2]);
            }
        } catch (InvocationTargetException | Fault thrown) {
            answer = failure(thrown);
        }
        for (int i = 0; i < grids.length && grids[i] != null; i++) {
            if (!holds(arguments[i], originals[i], grids[i])) {
                boolean isWhole = Solution.flaw(arguments[i], grids[i].length, grids[i][0].length) == null;
                return (isWhole ? ARGUMENTS[i] + "=" + drawing(arguments[i]) + "\t" : "") + "c" + answer;
            }
        }
        return answer;
    }

    private String collapse(Object[][] board) throws Exception {
        int width = board[0].length;
        Set<Object[]> rows = Collections.newSetFromMap(new IdentityHashMap<>());
        rows.addAll(Arrays.asList(board));
        rows.addAll(Arrays.asList(lastResult));
        Object[][] result = solution.collapseRows(board);
        String flaw = Solution.flaw(result, board.length, width);
        if (flaw != null) {
            return "! returned " + flaw;
        }
        lastResult = result;
        boolean isNew = result != board;
        for (Object[] row : result) {
            isNew &= rows.add(row);
        }
        return (isNew ? "= " : "s= ") + drawing(result);
    }

    private String drawing(Object[][] cells) throws ReflectiveOperationException {
        String signs = framework.showsColours() ? "_.abcdefg?" : "_.########";
        StringBuilder drawing = new StringBuilder();
        for (Object[] row : cells) {
            drawing.append('/');
            for (Object cell : row) {
                drawing.append(signs.charAt(framework.value(cell) - Framework.NULL));
            }
        }
        return drawing.substring(1);
    }

    /** Compares what the cells hold: a method may take a cell away if it puts an equal one back. */
    private boolean holds(Object[][] cells, Object[][] original, int[][] grid) throws ReflectiveOperationException {
        if (Solution.flaw(cells, grid.length, grid[0].length) != null) {
            return false;
        }
        for (int row = 0; row < grid.length; row++) {
            for (int column = 0; column < grid[row].length; column++) {
                if (cells[row][column] == original[row][column] && !framework.cellsCanChange()) {
                    continue;
                }
                int then = grid[row][column];
                boolean hidesColour = then != Framework.EMPTY && !framework.showsColours();
                if (framework.value(cells[row][column]) != (hidesColour ? Framework.OTHER_COLOUR : then)) {
                    return false;
                }
            }
        }
        return true;
    }

    /** Neighbouring cells get different colours, by the formula that the grader expects. */
    private static int[][] grid(String drawing) {
        String[] rows = drawing.split("/");
        int[][] grid = new int[rows.length][rows[0].length()];
        for (int row = 0; row < rows.length; row++) {
            for (int column = 0; column < grid[row].length; column++) {
                boolean isFilled = rows[row].charAt(column) == '#';
                grid[row][column] = isFilled ? (row + 2 * column) % Framework.COLOURS.length : Framework.EMPTY;
            }
        }
        return grid;
    }

    /** Solutions often print a board in every call, and encoding that text would be most of the work. */
    private static final class Silent extends PrintStream {
        Silent() {
            super(OutputStream.nullOutputStream());
        }

        @Override
        public void print(String text) {}

        @Override
        public void println(String text) {}

        @Override
        public void println() {}
    }
}
