package arena;

import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;

/** Connects a contestant to the arena. What the contestant prints is kept with the game. */
public final class Arena {
    private static final OutputStream ANSWERS = new FileOutputStream(FileDescriptor.out);

    /** Let go when memory runs out, so that there is room to say so. */
    private static byte[] reserve = new byte[1 << 18];

    static {
        System.setOut(System.err);
    }

    private Arena() {}

    /** Plays one game, and ends the program. Only a {@code main} of your own needs to call it. */
    public static void play(Player player) {
        try {
            Client client = new Client(player);
            BufferedReader messages = new BufferedReader(new InputStreamReader(
                    new FileInputStream(FileDescriptor.in), StandardCharsets.UTF_8));
            for (String line = messages.readLine(); line != null; line = messages.readLine()) {
                send(client.answer(line));
            }
        } catch (Throwable thrown) {
            report(thrown);
        }
        System.exit(0);
    }

    /** Plays the first of the named classes that is a player, or else runs the first main. */
    public static void main(String[] names) {
        try {
            Method main = null;
            for (String name : names) {
                Class<?> type = Class.forName(name, false, Arena.class.getClassLoader());
                Constructor<?> constructor = playerConstructor(type);
                if (constructor != null) {
                    constructor.setAccessible(true);
                    play((Player) constructor.newInstance());
                }
                main = main == null ? mainMethod(type) : main;
            }
            if (main == null) {
                fail("it has no main, and no class that implements TickPlayer, PlacePlayer or "
                        + "QualityPlayer and has a constructor without arguments");
            } else {
                main.setAccessible(true);
                main.invoke(null, (Object) new String[0]);
            }
        } catch (Throwable thrown) {
            report(thrown);
        }
    }

    private static Constructor<?> playerConstructor(Class<?> type) {
        if (!Player.class.isAssignableFrom(type) || Modifier.isAbstract(type.getModifiers())) {
            return null;
        }
        try {
            return type.getDeclaredConstructor();
        } catch (NoSuchMethodException none) {
            return null;
        }
    }

    private static Method mainMethod(Class<?> type) {
        try {
            return type.getMethod("main", String[].class);
        } catch (NoSuchMethodException none) {
            return null;
        }
    }

    private static void report(Throwable thrown) {
        reserve = null;
        Throwable cause = thrown;
        while ((cause instanceof InvocationTargetException
                || cause instanceof ExceptionInInitializerError) && cause.getCause() != null) {
            cause = cause.getCause();
        }
        cause.printStackTrace();
        String text = cause.toString().replace("java.lang.", "");
        String limit = cause instanceof OutOfMemoryError ? "it reached the memory limit: " : "";
        fail(limit + text.substring(0, Math.min(text.length(), 500)) + contestantsLine(cause));
    }

    private static String contestantsLine(Throwable thrown) {
        for (StackTraceElement frame : thrown.getStackTrace()) {
            if (frame.getModuleName() == null && !frame.getClassName().startsWith("arena.")) {
                return " (" + frame.getFileName() + ", line " + frame.getLineNumber() + ")";
            }
        }
        return "";
    }

    private static void fail(String reason) {
        try {
            send("{\"error\":" + Json.quote(reason) + "}");
        } catch (IOException gone) {
            System.err.println(reason);
        }
        System.exit(1);
    }

    private static void send(String answer) throws IOException {
        ANSWERS.write((answer + "\n").getBytes(StandardCharsets.UTF_8));
    }
}
