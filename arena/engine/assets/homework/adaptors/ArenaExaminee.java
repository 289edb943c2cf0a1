import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;

/** Puts the grader's questions to a student's class. The grader's `examinee.rs` has the format. */
public final class ArenaExaminee {
    private final TetrisLogic logic;
    private Cell[][] lastResult = {};

    private ArenaExaminee(TetrisLogic logic) {
        this.logic = logic;
    }

    /** Answers until its input ends. */
    public static void main(String[] unused) throws IOException {
        BufferedReader questions = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        OutputStream answers = new FileOutputStream(FileDescriptor.out);
        System.setIn(InputStream.nullInputStream());
        System.setOut(new PrintStream(OutputStream.nullOutputStream()));
        System.setErr(System.out);
        ArenaExaminee examinee = null;
        for (String line = questions.readLine(); line != null; line = questions.readLine()) {
            String answer;
            if (examinee != null) {
                answer = examinee.answer(line.split(" "));
            } else {
                try {
                    examinee = new ArenaExaminee(ArenaSubmission.create());
                    answer = "= ready";
                } catch (ArenaSubmission.Fault refusal) {
                    answer = "! " + refusal.getMessage();
                }
            }
            answers.write((answer + "\n").getBytes(StandardCharsets.UTF_8));
        }
    }

    private String answer(String[] words) {
        Cell[][] board = cells(words[0]);
        Cell[][] piece = words.length > 1 ? cells(words[1]) : new Cell[0][];
        Cell[][] next = words.length > 4 ? cells(words[4]) : new Cell[0][];
        Cell[][][] arguments = {board, piece, next};
        Cell[][][] originals = {
            TetrisFrame.cloneBoard(board), TetrisFrame.cloneBoard(piece), TetrisFrame.cloneBoard(next),
        };
        String answer;
        try {
            if (words.length == 1) {
                answer = collapse(board);
            } else {
                Position position = new Position(Integer.parseInt(words[2]), Integer.parseInt(words[3]));
                answer = words.length == 4
                        ? "= " + logic.isLegalPosition(board, piece, position)
                        : "= " + logic.computeMoveQuality(board, piece, position, next);
            }
        } catch (Throwable thrown) {
            answer = "! threw " + ArenaSubmission.describe(thrown);
        }
        return isSame(arguments, originals) ? answer : "c" + answer;
    }

    private String collapse(Cell[][] board) {
        int width = board[0].length;
        Set<Cell[]> rows = Collections.newSetFromMap(new IdentityHashMap<>());
        rows.addAll(Arrays.asList(board));
        rows.addAll(Arrays.asList(lastResult));
        Cell[][] result = logic.collapseRows(board);
        String flaw = ArenaSubmission.flaw(result, board.length, width);
        if (flaw != null) {
            return "! returned " + flaw;
        }
        lastResult = result;
        boolean isNew = result != board;
        StringBuilder drawing = new StringBuilder();
        for (Cell[] row : result) {
            isNew &= rows.add(row);
            drawing.append('/');
            for (Cell cell : row) {
                drawing.append(cell.isFilled() ? '#' : '.');
            }
        }
        return (isNew ? "= " : "s= ") + drawing.substring(1);
    }

    /** By what the cells hold: a method may take a cell off the board if it puts an equal one back. */
    private static boolean isSame(Cell[][][] arguments, Cell[][][] originals) {
        for (int i = 0; i < originals.length && originals[i].length > 0; i++) {
            Cell[][] original = originals[i];
            if (ArenaSubmission.flaw(arguments[i], original.length, original[0].length) != null) {
                return false;
            }
            for (int row = 0; row < original.length; row++) {
                for (int column = 0; column < original[row].length; column++) {
                    Cell now = arguments[i][row][column];
                    Cell then = original[row][column];
                    if (now.isFilled() != then.isFilled() || now.getColour() != then.getColour()) {
                        return false;
                    }
                }
            }
        }
        return true;
    }

    private static Cell[][] cells(String drawing) {
        String[] rows = drawing.split("/");
        Cell[][] cells = new Cell[rows.length][rows[0].length()];
        for (int row = 0; row < rows.length; row++) {
            for (int column = 0; column < cells[row].length; column++) {
                cells[row][column] = rows[row].charAt(column) == '#' ? new Cell(0x00BCD4) : new Cell();
            }
        }
        return cells;
    }
}
