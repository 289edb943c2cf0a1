import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.StringWriter;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/**
 * Compiles one submission after another in memory, which is far quicker than starting javac
 * for each. A question is a line of file names and texts in turn. The answer is {@code =} and
 * classes' names and bytes likewise, or {@code !} and the errors. Each of those words is in base 64.
 */
public final class ArenaCompiler {
    private static final List<String> OPTIONS = List.of(
            "-g", "-nowarn", "-proc:none", "-XDstringConcat=inline", "-Xmaxerrs", "3", "-cp", ".", "-implicit:none");

    private ArenaCompiler() {}

    /** Answers until its input ends. */
    public static void main(String[] unused) throws IOException {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        JavaFileManager files = compiler.getStandardFileManager(null, Locale.ROOT, StandardCharsets.UTF_8);
        BufferedReader questions = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = questions.readLine(); line != null; line = questions.readLine()) {
            String[] words = line.split(" ", -1);
            List<Source> sources = new ArrayList<>();
            for (int i = 0; i + 1 < words.length; i += 2) {
                sources.add(new Source(decode(words[i]), decode(words[i + 1])));
            }
            StringWriter errors = new StringWriter();
            Output output = new Output(files);
            boolean compiles = compiler.getTask(errors, output, null, OPTIONS, null, sources).call();
            System.out.println(compiles ? output.answer() : "! " + encode(errors.toString()));
        }
    }

    private static String decode(String word) {
        return new String(Base64.getDecoder().decode(word), StandardCharsets.UTF_8);
    }

    private static String encode(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(StandardCharsets.UTF_8));
    }

    private static final class Source extends SimpleJavaFileObject {
        private final String name;
        private final String text;

        Source(String name, String text) {
            super(URI.create("memory:/" + name.replaceAll("[^\\w.-]", "_")), Kind.SOURCE);
            this.name = name;
            this.text = text;
        }

        @Override
        public String getName() {
            return name;
        }

        @Override
        public CharSequence getCharContent(boolean ignoresEncodingErrors) {
            return text;
        }

        /** Handing in often renames a file, so its name need not be that of its class. */
        @Override
        public boolean isNameCompatible(String className, Kind kind) {
            return !className.endsWith("-info");
        }
    }

    private static final class Output extends ForwardingJavaFileManager<JavaFileManager> {
        private final Map<String, ByteArrayOutputStream> classes = new TreeMap<>();

        Output(JavaFileManager files) {
            super(files);
        }

        @Override
        public JavaFileObject getJavaFileForOutput(
                Location location, String className, JavaFileObject.Kind kind, FileObject sibling) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            classes.put(className, bytes);
            return new SimpleJavaFileObject(URI.create("memory:/output"), kind) {
                @Override
                public OutputStream openOutputStream() {
                    return bytes;
                }
            };
        }

        String answer() {
            StringBuilder answer = new StringBuilder("=");
            for (Map.Entry<String, ByteArrayOutputStream> file : classes.entrySet()) {
                answer.append(' ').append(encode(file.getKey())).append(' ');
                answer.append(Base64.getEncoder().encodeToString(file.getValue().toByteArray()));
            }
            return answer.toString();
        }
    }
}
