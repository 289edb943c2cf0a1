package tetrisarena;

/** A mistake in a solution that shows outside its code, so that no line is to blame. */
final class Fault extends RuntimeException {
    private static final long serialVersionUID = 1;

    Fault(String message) {
        super(message, null, false, false);
    }

    @Override
    public String toString() {
        return getMessage();
    }

    /** Describes an exception in one line, which ends with its place in the student's code. */
    static String describe(Throwable thrown) {
        String text = thrown.toString().replace("java.lang.", "").replace('\n', ' ');
        return text.substring(0, Math.min(text.length(), 300)) + place(thrown);
    }

    private static String place(Throwable thrown) {
        for (StackTraceElement frame : thrown.getStackTrace()) {
            String name = frame.getClassName();
            if (name.startsWith("homework.") && !name.equals("homework.TetrisFrame")) {
                return " (" + frame.getFileName() + ", line " + frame.getLineNumber() + ")";
            }
        }
        return "";
    }
}
