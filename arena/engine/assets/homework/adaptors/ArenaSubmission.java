import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Modifier;

/** Makes an instance of a student's class. */
final class ArenaSubmission {
    /** A mistake of the student's that shows outside their code, so that no line is to blame. */
    static final class Fault extends RuntimeException {
        private static final long serialVersionUID = 1;

        Fault(String message) {
            super(message, null, false, false);
        }

        @Override
        public String toString() {
            return getMessage();
        }
    }

    private ArenaSubmission() {}

    /** Of the first class in the property {@code arena.classes} that implements the homework. */
    static TetrisLogic create() {
        try {
            for (String name : System.getProperty("arena.classes").split(",")) {
                Class<?> type = Class.forName(name, false, ArenaSubmission.class.getClassLoader());
                if (TetrisLogic.class.isAssignableFrom(type) && !Modifier.isAbstract(type.getModifiers())) {
                    Constructor<?> constructor = type.getDeclaredConstructor();
                    constructor.setAccessible(true);
                    return (TetrisLogic) constructor.newInstance();
                }
            }
        } catch (InvocationTargetException | ExceptionInInitializerError thrown) {
            throw new Fault("its constructor threw " + describe(thrown.getCause()));
        } catch (ClassNotFoundException none) {
            throw new Fault("it has no class");
        } catch (ReflectiveOperationException none) {
            throw new Fault("its class needs a constructor without arguments");
        }
        throw new Fault("no class that is not abstract implements TetrisLogic");
    }

    /** One line, which ends with the place in the student's code. */
    static String describe(Throwable thrown) {
        String text = thrown.toString().replace("java.lang.", "").replace('\n', ' ');
        text = text.substring(0, Math.min(text.length(), 300));
        for (StackTraceElement frame : thrown.getStackTrace()) {
            if (frame.getModuleName() == null && !"TetrisFrame.java".equals(frame.getFileName())) {
                return text + " (" + frame.getFileName() + ", line " + frame.getLineNumber() + ")";
            }
        }
        return text;
    }

    /** Why this is not a board of this size, or null if it is one. */
    static String flaw(Cell[][] board, int height, int width) {
        if (board == null) {
            return "null";
        }
        if (board.length != height) {
            return "a board of height " + board.length + ", not " + height;
        }
        for (int row = 0; row < height; row++) {
            if (board[row] == null || board[row].length != width) {
                return "a board whose row " + row + " does not have " + width + " cells";
            }
            for (int column = 0; column < width; column++) {
                if (board[row][column] == null) {
                    return "a board with null in row " + row + ", column " + column;
                }
            }
        }
        return null;
    }
}
