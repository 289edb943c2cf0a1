package arena;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A value in one of the arena's lines, parsed only when it is asked for, since that is on the
 * contestant's clock. It reads the JSON that the arena writes: no spaces, and no exponents.
 */
final class Json {
    private final String line;
    private final int start;

    Json(String line, int start) {
        this.line = line;
        this.start = start;
    }

    /** The value of the next key of this name. */
    Json get(String key) {
        String quoted = '"' + key + "\":";
        int found = line.indexOf(quoted, start);
        if (found < 0) {
            throw new IllegalArgumentException("the arena sent no `" + key + "`");
        }
        return new Json(line, found + quoted.length());
    }

    boolean isNull() {
        return line.charAt(start) == 'n';
    }

    boolean isTrue() {
        return line.charAt(start) == 't';
    }

    int asInt() {
        return (int) asNumber();
    }

    double asNumber() {
        return number(start);
    }

    double[] asNumbers() {
        if (line.charAt(start + 1) == ']') {
            return new double[0];
        }
        double[] numbers = new double[64];
        int count = 0;
        int end = line.indexOf(']', start);
        for (int at = start; at >= 0 && at < end; at = line.indexOf(',', at + 1)) {
            if (count == numbers.length) {
                numbers = Arrays.copyOf(numbers, 2 * count);
            }
            numbers[count++] = number(at + 1);
        }
        return Arrays.copyOf(numbers, count);
    }

    String asString() {
        StringBuilder text = new StringBuilder();
        for (int at = start + 1; line.charAt(at) != '"'; at++) {
            if (line.charAt(at) != '\\') {
                text.append(line.charAt(at));
            } else if (line.charAt(++at) == 'u') {
                text.append((char) Integer.parseInt(line.substring(at + 1, at + 5), 16));
                at += 4;
            } else {
                text.append("\"\\/\b\f\n\r\t".charAt("\"\\/bfnrt".indexOf(line.charAt(at))));
            }
        }
        return text.toString();
    }

    String[] asStrings() {
        List<Json> items = asList();
        String[] strings = new String[items.size()];
        for (int i = 0; i < strings.length; i++) {
            strings[i] = items.get(i).asString();
        }
        return strings;
    }

    /** A list's items; or an object's keys and values, by turns. */
    List<Json> asList() {
        List<Json> items = new ArrayList<>();
        int depth = 0;
        for (int at = start; ; at++) {
            char character = line.charAt(at);
            if (character == '"') {
                while (line.charAt(++at) != '"') {
                    at += line.charAt(at) == '\\' ? 1 : 0;
                }
            } else if (character == '[' || character == '{') {
                depth++;
            } else if ((character == ']' || character == '}') && --depth == 0) {
                return at == start + 1 ? List.of() : items;
            }
            if (at == start || depth == 1 && (character == ',' || character == ':')) {
                items.add(new Json(line, at + 1));
            }
        }
    }

    private double number(int from) {
        boolean isNegative = line.charAt(from) == '-';
        long digits = 0;
        double scale = 1;
        boolean isFraction = false;
        for (int at = isNegative ? from + 1 : from; ; at++) {
            char character = line.charAt(at);
            if (character == '.') {
                isFraction = true;
            } else if (character >= '0' && character <= '9') {
                digits = 10 * digits + character - '0';
                scale *= isFraction ? 10 : 1;
            } else {
                return (isNegative ? -digits : digits) / scale;
            }
        }
    }

    static String quote(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        for (char character : text.toCharArray()) {
            if (character == '"' || character == '\\') {
                quoted.append('\\').append(character);
            } else if (character < ' ') {
                quoted.append(character < 16 ? "\\u000" : "\\u00");
                quoted.append(Integer.toHexString(character));
            } else {
                quoted.append(character);
            }
        }
        return quoted.append('"').toString();
    }

    /** NaN is null, and an infinity is a number too large for a double. */
    static String write(double number) {
        if (Double.isInfinite(number)) {
            return number > 0 ? "1e999" : "-1e999";
        }
        return Double.isNaN(number) ? "null" : Double.toString(number);
    }

    /** An object of lists of numbers, each parsed once. */
    static final class Table {
        private final Json object;
        private final Map<String, double[]> lists = new HashMap<>();

        Table(Json object) {
            this.object = object;
        }

        double[] list(String key) {
            double[] list = lists.get(key);
            if (list == null) {
                list = object.get(key).asNumbers();
                lists.put(key, list);
            }
            return list;
        }
    }
}
