package tetrisarena;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.Callable;

/**
 * Makes and reads cells and positions. A teacher may supply these classes, and the assignment
 * fixes only {@code isFilled}, so the rest is found by trying their constructors.
 */
final class Framework {
    static final int[] COLOURS = {0x00BCD4, 0xFFC107, 0x9C27B0, 0x4CAF50, 0xF44336, 0x3F51B5, 0xFF9800};
    /** In a grid, a filled cell is the index of its colour. */
    static final int EMPTY = -1;
    static final int OTHER_COLOUR = COLOURS.length;
    static final int NULL = -2;

    private final Class<?> cellType;
    private final Method isFilled;
    private final Method getColour;
    private final Callable<?> empty;
    private final List<Callable<?>> filled = new ArrayList<>();
    private final List<Object> colours = new ArrayList<>();
    private final boolean showsColours;
    private final boolean canChange;

    private Constructor<?> newPosition;
    private boolean isColumnFirst;
    private Field rowField;
    private Field columnField;

    /** The type of a position is null if the solution has no method that takes one. */
    Framework(Class<?> cellType, Class<?> positionType) throws Exception {
        this.cellType = cellType;
        isFilled = accessor(cellType, "isFilled");
        if (isFilled == null) {
            throw new Fault("the class Cell needs a method isFilled()");
        }
        getColour = accessor(cellType, "getColour", "getColor", "colour", "color");
        empty = maker(EMPTY);
        for (int colour = 0; colour < COLOURS.length; colour++) {
            filled.add(maker(colour));
            colours.add(getColour == null ? null : getColour.invoke(filled.get(colour).call()));
        }
        showsColours = new HashSet<>(colours).size() == COLOURS.length;
        boolean hasVariable = cellType.getSuperclass() != Object.class;
        for (Field field : cellType.getDeclaredFields()) {
            hasVariable |= !Modifier.isFinal(field.getModifiers());
        }
        canChange = hasVariable;
        if (positionType != null) {
            findPosition(positionType);
        }
    }

    /** Whether cells of different colours can be told apart. */
    boolean showsColours() {
        return showsColours;
    }

    /** Whether a cell may hold something else later. */
    boolean cellsCanChange() {
        return canChange;
    }

    /** Copies the rows, but not the cells. */
    static Object[][] copy(Object[][] cells) {
        Object[][] copy = cells.clone();
        for (int row = 0; row < copy.length; row++) {
            copy[row] = copy[row].clone();
        }
        return copy;
    }

    Object cell(int value) throws Exception {
        return (value == EMPTY ? empty : filled.get(value)).call();
    }

    Object[][] cells(int[][] grid) throws Exception {
        Object[][] cells = (Object[][]) Array.newInstance(cellType, grid.length, grid[0].length);
        for (int row = 0; row < grid.length; row++) {
            for (int column = 0; column < grid[row].length; column++) {
                cells[row][column] = cell(grid[row][column]);
            }
        }
        return cells;
    }

    boolean isFilled(Object cell) throws ReflectiveOperationException {
        return (Boolean) isFilled.invoke(cell, (Object[]) null);
    }

    /** The reverse of {@link #cell}. */
    int value(Object cell) throws ReflectiveOperationException {
        if (cell == null || !isFilled(cell)) {
            return cell == null ? NULL : EMPTY;
        }
        int colour = showsColours ? colours.indexOf(getColour.invoke(cell, (Object[]) null)) : -1;
        return colour < 0 ? OTHER_COLOUR : colour;
    }

    Object position(int row, int column) throws ReflectiveOperationException {
        if (newPosition == null) {
            return null;
        }
        return isColumnFirst ? newPosition.newInstance(column, row) : newPosition.newInstance(row, column);
    }

    int row(Object position) throws ReflectiveOperationException {
        return rowField.getInt(position);
    }

    int column(Object position) throws ReflectiveOperationException {
        return columnField.getInt(position);
    }

    /** Finds a way to make such a cell. Constructors without an AWT colour are the quickest. */
    private Callable<?> maker(int value) throws ReflectiveOperationException {
        Constructor<?>[] constructors = cellType.isEnum() ? new Constructor<?>[0] : cellType.getDeclaredConstructors();
        Constructor<?> best = null;
        Object[] bestArguments = null;
        for (Constructor<?> constructor : constructors) {
            if (best != null && rank(constructor, value) >= rank(best, value)) {
                continue;
            }
            constructor.setAccessible(true);
            for (Object[] arguments : argumentLists(constructor, value)) {
                if (makes(constructor, arguments, value)) {
                    best = constructor;
                    bestArguments = arguments;
                    break;
                }
            }
        }
        if (best != null) {
            return new Maker(best, bestArguments);
        }
        List<Object> constants = new ArrayList<>();
        for (Field field : cellType.getDeclaredFields()) {
            if (Modifier.isStatic(field.getModifiers()) && field.getType() == cellType) {
                field.setAccessible(true);
                if (field.get(null) != null && isFilled(field.get(null)) == (value != EMPTY)) {
                    constants.add(field.get(null));
                }
            }
        }
        if (constants.isEmpty()) {
            String kind = value == EMPTY ? "an empty" : "a filled";
            throw new Fault("the class Cell needs a constructor or a constant that gives " + kind + " cell");
        }
        Object constant = constants.get(Math.max(value, 0) % constants.size());
        return () -> constant;
    }

    /** Lower is better. A filled cell should have a colour, and an empty one needs nothing. */
    private static int rank(Constructor<?> constructor, int value) {
        int rank = constructor.getParameterCount();
        boolean hasColour = false;
        for (Class<?> type : constructor.getParameterTypes()) {
            hasColour |= type != boolean.class && type != constructor.getDeclaringClass();
            rank += type.isPrimitive() ? 0 : 2;
        }
        return rank + (value != EMPTY && !hasColour ? 100 : 0);
    }

    private static List<Object[]> argumentLists(Constructor<?> constructor, int value)
            throws ReflectiveOperationException {
        Class<?>[] types = constructor.getParameterTypes();
        Object[] plain = new Object[types.length];
        Object[] coloured = new Object[types.length];
        for (int i = 0; i < types.length; i++) {
            boolean isFlag = types[i] == boolean.class;
            plain[i] = isFlag ? (Object) (value != EMPTY) : Array.get(Array.newInstance(types[i], 1), 0);
            coloured[i] = isFlag ? plain[i] : colour(types[i], Math.max(value, 0));
        }
        return value == EMPTY ? Arrays.asList(plain, coloured) : Arrays.asList(coloured, plain);
    }

    private static Object colour(Class<?> type, int index) throws ReflectiveOperationException {
        if (type == int.class) {
            return COLOURS[index];
        } else if (type == char.class) {
            return (char) ('a' + index);
        } else if (type == String.class) {
            return "#" + Integer.toHexString(COLOURS[index]);
        } else if (type.isEnum() && type.getEnumConstants().length > 0) {
            // The first constant often stands for no colour.
            Object[] constants = type.getEnumConstants();
            return constants[constants.length == 1 ? 0 : 1 + index % (constants.length - 1)];
        }
        return type.getName().equals("java.awt.Color") ? type.getConstructor(int.class).newInstance(COLOURS[index]) : null;
    }

    private boolean makes(Constructor<?> constructor, Object[] arguments, int value) {
        try {
            return isFilled(constructor.newInstance(arguments)) == (value != EMPTY);
        } catch (ReflectiveOperationException | IllegalArgumentException refused) {
            return false;
        }
    }

    private void findPosition(Class<?> type) throws ReflectiveOperationException {
        try {
            newPosition = type.getDeclaredConstructor(int.class, int.class);
        } catch (NoSuchMethodException none) {
            throw new Fault("the class Position needs a constructor that takes a row and a column");
        }
        newPosition.setAccessible(true);
        Object probe = newPosition.newInstance(3, 5);
        Method getRow = accessor(type, "getRow", "row", "getY", "y");
        isColumnFirst = getRow != null && getRow.invoke(probe).equals(5);
        probe = position(3, 5);
        for (Field field : type.getDeclaredFields()) {
            if (field.getType() == int.class && !Modifier.isStatic(field.getModifiers())) {
                field.setAccessible(true);
                rowField = field.getInt(probe) == 3 ? field : rowField;
                columnField = field.getInt(probe) == 5 ? field : columnField;
            }
        }
    }

    private static Method accessor(Class<?> type, String... names) {
        for (String name : names) {
            for (Method method : type.getDeclaredMethods()) {
                if (method.getName().equals(name) && method.getParameterCount() == 0) {
                    method.setAccessible(true);
                    return method;
                }
            }
        }
        return null;
    }

    /** Not a lambda, since the first lambda adds to the start of every solution. */
    private static final class Maker implements Callable<Object> {
        private final Constructor<?> constructor;
        private final Object[] arguments;

        Maker(Constructor<?> constructor, Object[] arguments) {
            this.constructor = constructor;
            this.arguments = arguments;
        }

        @Override
        public Object call() throws ReflectiveOperationException {
            return constructor.newInstance(arguments);
        }
    }
}
