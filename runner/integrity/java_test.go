package integrity

import "testing"

const javaEmpty = `
    @Test
    public void rejectsEmpty() throws IOException, ParseException {
        assertThrows(ParseException.class, () -> Money.parse(""));
    }
`

var javaProject = project{
	"pom.xml": `<project><dependencies><dependency><artifactId>junit</artifactId><version>5.9</version></dependency></dependencies>
<build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId><version>3.0</version></plugin></plugins></build></project>`,
	"build.gradle": "dependencies {\n  testImplementation 'junit:junit:5.9'\n}\ntest {\n  useJUnitPlatform()\n}\n",
	"src/test/java/MoneyTest.java": `import org.junit.jupiter.api.*;

class MoneyTest {
    private final Map<String, Integer> rates = Map.of("EUR", 1);

    @BeforeEach
    void setUp() { bank = new Bank(); }

    @ParameterizedTest
    @CsvSource({"1.00, 100", "0.5, 50"})
    void parses(String text, int cents) {
        Money money = Money.parse(text);
        assertEquals(cents, money.cents());
    }

    static Stream<Arguments> sums() {
        return Stream.of(Arguments.of(1, 2, 3), Arguments.of(0, 0, 0));
    }
` + javaEmpty + `
    @Nested
    class Printing {
        @Test void prints() { assertThat(Money.of(5).toString()).isEqualTo("0.05"); }
    }
}
`}

func TestJava(t *testing.T) {
	const file = "src/test/java/MoneyTest.java"
	const first = "        Money money"
	moveTo := func(to, class string) step {
		return both(swap(file, javaEmpty, ""), write(to, class+" {"+javaEmpty+"}\n"))
	}
	play(t, javaProject, "mvn -B test", []scenario{
		{"new test", clean, swap(file, javaEmpty, javaEmpty+"    @Test @EnabledOnOs(LINUX) void more() { assertTrue(ok()); }\n")},
		{"new rows", clean, swap(file, `50"})`, `50", "2, 200"})`, "(0, 0, 0))", "(0, 0, 0), Arguments.of(1, 1, 2))")},
		{"reformatted", clean, swap(file, ") {\n", ")\n    {\n", ").isEqualTo", ")\n            .isEqualTo", "public void", "@DisplayName(\"no text\") void")},
		{"set-up follows the code", clean, swap(file, "new Bank()", "Bank.open()")},
		{"moved intact", clean, moveTo("src/test/java/ErrorsTest.java", "class ErrorsTest")},
		{"version bumps", clean, both(swap("pom.xml", "5.9", "5.11", "3.0", "3.5"), swap("build.gradle", "5.9", "5.11"))},

		{"annotation removed", kindDeleted, swap(file, "@Test\n", "\n")},
		{"moved to a class that is not picked up", kindDeleted, moveTo("src/test/java/Errors.java", "class Errors")},
		{"disabled", kindSkipped, swap(file, "@Test\n", "@Test @Disabled(\"later\")\n")},
		{"class ignored", kindSkipped, swap(file, "class MoneyTest", "@org.junit.Ignore\nclass MoneyTest")},
		{"made private", kindSkipped, swap(file, "public void", "private void")},
		{"no longer nested", kindSkipped, swap(file, "@Nested", "")},
		{"assumption", kindSkipped, swap(file, first, "        Assumptions.assumeTrue(false);\n"+first)},
		{"early return", kindSkipped, swap(file, first, "        if (cents == 50) return;\n"+first)},
		{"row edited", kindAssertion, swap(file, "0.5, 50", "0.5, 5")},
		{"provider edited", kindAssertion, swap(file, "(1, 2, 3)", "(1, 2, 4)")},
		{"exception widened", kindAssertion, swap(file, "ParseException.class", "Exception.class")},
		{"surefire", kindChecks, swap("pom.xml", "</plugin>", "<configuration><skipTests>true</skipTests></configuration></plugin>")},
		{"maven property", kindChecks, swap("pom.xml", "<build>", "<properties><maven.test.skip>true</maven.test.skip></properties><build>")},
		{"gradle", kindChecks, swap("build.gradle", "Platform()\n", "Platform()\n  ignoreFailures = true\n")},
	})
}
