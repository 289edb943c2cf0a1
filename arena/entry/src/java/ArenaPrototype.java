import arena.Move;
import arena.Setup;
import arena.Shape;
import arena.TickPlayer;
import arena.View;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Plays a class that has InitTetris, Tetris and TermTetris, the three functions of 2001. */
public final class ArenaPrototype implements TickPlayer {
    private static final int BOARD_SIZE = 256;
    private static final int BOX_SIZE = 7;
    private static final int EMPTY = -1;
    private static final Move[] MOVES = Move.values();
    private static final List<String> MOVE_NAMES = List.of(
            "kNoMove", "kMoveLeft", "kMoveRight", "kDrop", "kRotateClockwise", "kRotateCounterClockwise");

    private final Object entry;
    private final Method initTetris;
    private final Method tetris;
    /** The board in the entry's own type of cell. */
    private final Object board;

    private Setup setup;
    /** InitTetris is told the time, which only the first view brings. */
    private boolean isStarted;
    /** The type of each settled cell. The protocol says only which cells are filled. */
    private final List<int[]> settled = new ArrayList<>();
    private View previous;
    private Move previousMove;

    /** Loads the class that the property {@code arena.prototype} names. */
    public ArenaPrototype() throws ReflectiveOperationException {
        Class<?> type = Class.forName(System.getProperty("arena.prototype"));
        initTetris = method(type, "InitTetris", 5, "void InitTetris(short width, short height, "
                + "short numPieceTypes, byte[][][] pieces, long timeToPlay)");
        tetris = method(type, "Tetris", 5, "int Tetris(byte[][] board, short activePiece, "
                + "short nextPiece, long points, long timeToGo)");
        Method termTetris = method(type, "TermTetris", 0, "void TermTetris()");
        if (isStatic(initTetris) && isStatic(tetris) && isStatic(termTetris)) {
            entry = null;
        } else {
            Constructor<?> constructor = type.getDeclaredConstructor();
            constructor.setAccessible(true);
            entry = constructor.newInstance();
        }
        board = Array.newInstance(cellType(tetris, 0, 2), BOARD_SIZE, BOARD_SIZE);
        cellType(initTetris, 3, 3);
        for (int row = 0; row < BOARD_SIZE; row++) {
            for (int column = 0; column < BOARD_SIZE; column++) {
                set(Array.get(board, row), column, EMPTY);
            }
        }
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            if (isStarted) {
                call(termTetris);
            }
        }));
    }

    @Override
    public boolean needsCandidates() {
        return false;
    }

    @Override
    public void init(Setup given) {
        setup = given;
        while (settled.size() < setup.height()) {
            settled.add(emptyRow());
        }
    }

    @Override
    public Move tetris(View view) {
        if (!isStarted) {
            isStarted = true;
            call(initTetris, setup.width(), setup.height(), setup.pieces().size(), pieces(), view.timeToGo());
        }
        if (view.isNewPiece()) {
            settle(view);
        } else {
            draw(previous, EMPTY);
        }
        draw(view, view.piece().index());
        previous = view;
        previousMove = move(call(
                tetris, board, view.piece().index(), view.nextPiece().index(), view.points(), view.timeToGo()));
        return previousMove;
    }

    private Object pieces() {
        Object pieces = Array.newInstance(cellType(initTetris, 3, 3), setup.pieces().size(), BOX_SIZE, BOX_SIZE);
        for (int index = 0; index < setup.pieces().size(); index++) {
            Shape box = setup.pieces().get(index).box();
            for (int row = 0; row < BOX_SIZE; row++) {
                for (int column = 0; column < BOX_SIZE; column++) {
                    set(Array.get(Array.get(pieces, index), row), column, box.isFilled(row, column) ? 1 : 0);
                }
            }
        }
        return pieces;
    }

    /** Locks the previous piece as the referee did, and shows the settled cells. */
    private void settle(View view) {
        if (previous != null) {
            int shift = previousMove == Move.LEFT ? -1 : previousMove == Move.RIGHT ? 1 : 0;
            List<int[]> cells = cells(previous);
            int legalShift = canShift(cells, shift) ? shift : 0;
            for (int[] cell : cells) {
                if (cell[0] >= 0) {
                    settled.get(cell[0])[cell[1] + legalShift] = previous.piece().index();
                }
            }
            settled.removeIf(ArenaPrototype::isFull);
            while (settled.size() < setup.height()) {
                settled.add(0, emptyRow());
            }
        }
        for (int row = 0; row < setup.height(); row++) {
            int[] types = settled.get(row);
            for (int column = 0; column < types.length; column++) {
                // A game that is taken over from a person starts with cells of unknown type.
                types[column] = view.board().isFilled(row, column) ? Math.max(types[column], 0) : EMPTY;
                set(Array.get(board, row), column, types[column]);
            }
        }
    }

    private boolean canShift(List<int[]> cells, int shift) {
        for (int[] cell : cells) {
            int column = cell[1] + shift;
            if (column < 0 || column >= setup.width() || previous.board().isFilled(cell[0], column)) {
                return false;
            }
        }
        return true;
    }

    private static boolean isFull(int[] row) {
        for (int type : row) {
            if (type == EMPTY) {
                return false;
            }
        }
        return true;
    }

    private int[] emptyRow() {
        int[] row = new int[setup.width()];
        Arrays.fill(row, EMPTY);
        return row;
    }

    private void draw(View view, int value) {
        for (int[] cell : cells(view)) {
            if (cell[0] >= 0) {
                set(Array.get(board, cell[0]), cell[1], value);
            }
        }
    }

    /** The row and column of each cell of the active piece. */
    private static List<int[]> cells(View view) {
        Shape shape = view.piece().shape(view.falling().turns());
        int top = view.falling().position().row();
        int left = view.falling().position().column();
        List<int[]> cells = new ArrayList<>();
        for (int row = 0; row < shape.height(); row++) {
            for (int column = 0; column < shape.width(); column++) {
                if (shape.isFilled(row, column)) {
                    cells.add(new int[] {top + row, left + column});
                }
            }
        }
        return cells;
    }

    /** A number or a constant of an enum. As in C, a value that is no move is kNoMove. */
    private static Move move(Object answer) {
        long index = answer instanceof Number ? ((Number) answer).longValue() : 0;
        if (answer instanceof Enum) {
            index = MOVE_NAMES.indexOf(((Enum<?>) answer).name());
            index = index < 0 ? ((Enum<?>) answer).ordinal() : index;
        }
        return index >= 0 && index < MOVES.length ? MOVES[(int) index] : Move.NONE;
    }

    private Object call(Method method, Object... arguments) {
        Class<?>[] types = method.getParameterTypes();
        for (int i = 0; i < types.length; i++) {
            if (types[i] == short.class) {
                arguments[i] = ((Number) arguments[i]).shortValue();
            } else if (types[i] == int.class) {
                arguments[i] = ((Number) arguments[i]).intValue();
            }
        }
        try {
            return method.invoke(entry, arguments);
        } catch (InvocationTargetException thrown) {
            throw ArenaPrototype.<RuntimeException>unchecked(thrown.getCause());
        } catch (IllegalAccessException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    /** Passes the entry's own exception on, so that the game's detail names the entry's line. */
    @SuppressWarnings("unchecked")
    private static <T extends Throwable> T unchecked(Throwable thrown) throws T {
        throw (T) thrown;
    }

    private static void set(Object row, int column, int value) {
        if (row instanceof char[]) {
            ((char[]) row)[column] = (char) value;
        } else {
            Array.setByte(row, column, (byte) value);
        }
    }

    private static Class<?> cellType(Method method, int parameter, int dimensions) {
        Class<?> type = method.getParameterTypes()[parameter];
        for (int i = 0; i < dimensions && type != null; i++) {
            type = type.getComponentType();
        }
        if (type == null || !type.isPrimitive() || type == boolean.class) {
            throw new IllegalArgumentException("parameter " + (parameter + 1) + " of " + method.getName()
                    + " must be an array such as byte" + "[]".repeat(dimensions));
        }
        return type;
    }

    private static Method method(Class<?> type, String name, int parameters, String declaration)
            throws NoSuchMethodException {
        for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
            for (Method method : owner.getDeclaredMethods()) {
                if (method.getName().equalsIgnoreCase(name) && method.getParameterCount() == parameters) {
                    method.setAccessible(true);
                    return method;
                }
            }
        }
        throw new NoSuchMethodException(type.getName() + " needs the method " + declaration);
    }

    private static boolean isStatic(Method method) {
        return Modifier.isStatic(method.getModifiers());
    }
}
