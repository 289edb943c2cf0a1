package tetrisarena;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;

/** A student's class. Its methods are found by name, whether or not it implements the interface. */
final class Solution {
    private static final String[] NAMES = {"isLegalPosition", "collapseRows", "computeMoveQuality"};
    private static final int[] PARAMETERS = {3, 1, 4};

    final Framework framework;
    private Class<?> type;
    private Method[] methods;
    private Object instance;

    /**
     * Reads the file that holds a solution's classes. Its first line names the classes that may
     * be the solution. Each other line is a class's name, a space, and its bytes in base 64.
     */
    static String[] read() throws IOException {
        try (InputStream file = new FileInputStream("solution.classes")) {
            return new String(file.readAllBytes(), StandardCharsets.UTF_8).split("\n");
        }
    }

    /** Throws a {@link Fault} if the solution cannot be used. */
    Solution(String[] lines) {
        try {
            ClassLoader loader = new Loader(lines);
            int most = 0;
            for (String name : lines[0].split(" ")) {
                Class<?> candidate = Class.forName(name, false, loader);
                Method[] found = new Method[NAMES.length];
                int count = 0;
                for (int i = 0; i < found.length; i++) {
                    found[i] = find(candidate, i);
                    count += found[i] == null ? 0 : 1;
                }
                if (count > most && !Modifier.isAbstract(candidate.getModifiers())) {
                    most = count;
                    type = candidate;
                    methods = found;
                }
            }
            if (type == null) {
                throw new Fault("it has no class that implements TetrisLogic or has its methods");
            }
            Method placing = methods[0] == null ? methods[2] : methods[0];
            Class<?>[] types = (placing == null ? methods[1] : placing).getParameterTypes();
            framework = new Framework(types[0].getComponentType().getComponentType(), placing == null ? null : types[2]);
            Reference.framework = framework;
            renew();
        } catch (InvocationTargetException | ExceptionInInitializerError thrown) {
            throw new Fault("its constructor threw " + Fault.describe(thrown.getCause()));
        } catch (NoSuchMethodException none) {
            throw new Fault("its class needs a constructor without arguments");
        } catch (Fault fault) {
            throw fault;
        } catch (Exception | LinkageError thrown) {
            throw new Fault("its class cannot be loaded: " + Fault.describe(thrown));
        }
    }

    /** Makes a new instance, which remembers nothing of earlier calls. */
    void renew() throws ReflectiveOperationException {
        for (Method method : methods) {
            if (method != null && !Modifier.isStatic(method.getModifiers())) {
                Constructor<?> constructor = type.getDeclaredConstructor();
                constructor.setAccessible(true);
                instance = constructor.newInstance();
                return;
            }
        }
    }

    boolean isLegalPosition(Object[][] board, Object[][] piece, Object position) throws Exception {
        return (Boolean) call(0, board, piece, position);
    }

    Object[][] collapseRows(Object[][] board) throws Exception {
        return (Object[][]) call(1, (Object) board);
    }

    double computeMoveQuality(Object[][] board, Object[][] piece, Object position, Object[][] next) throws Exception {
        return ((Number) call(2, board, piece, position, next)).doubleValue();
    }

    private Object call(int index, Object... arguments) throws ReflectiveOperationException {
        if (methods[index] == null) {
            throw new Fault("is missing: no method " + NAMES[index] + " has the types that TetrisLogic gives");
        }
        return methods[index].invoke(instance, arguments);
    }

    private static Method find(Class<?> type, int index) {
        for (Class<?> owner = type; owner != null && owner != Object.class; owner = owner.getSuperclass()) {
            for (Method method : owner.getDeclaredMethods()) {
                if (method.getName().equals(NAMES[index]) && hasTypes(method, index)) {
                    method.setAccessible(true);
                    return method;
                }
            }
        }
        return null;
    }

    private static boolean hasTypes(Method method, int index) {
        Class<?>[] types = method.getParameterTypes();
        if (types.length != PARAMETERS[index] || !types[0].getName().endsWith("Cell;") || !types[0].getName().startsWith("[[L")) {
            return false;
        }
        Class<?> result = method.getReturnType();
        if (index == 1) {
            return result == types[0];
        }
        boolean isNumber = result == double.class || result == float.class || result == int.class
                || result == long.class || Number.class.isAssignableFrom(result);
        return types[1] == types[0] && types[2].getName().endsWith("Position")
                && (index == 0 ? result == boolean.class || result == Boolean.class : isNumber && types[3] == types[0]);
    }

    /** Says why this is not a board of this size, or returns null. Its cells may be null. */
    static String flaw(Object[][] board, int height, int width) {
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
        }
        return null;
    }

    /** Classes are not files of their own, so their names need not suit the locale. */
    private static final class Loader extends ClassLoader {
        private final Map<String, String> classes = new HashMap<>();

        Loader(String[] lines) {
            super(Solution.class.getClassLoader());
            for (int i = 1; i < lines.length; i++) {
                int space = lines[i].indexOf(' ');
                classes.put(lines[i].substring(0, space), lines[i].substring(space + 1));
            }
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            if (!classes.containsKey(name)) {
                throw new ClassNotFoundException(name);
            }
            byte[] bytes = Base64.getDecoder().decode(classes.get(name));
            return defineClass(name, bytes, 0, bytes.length);
        }
    }
}
