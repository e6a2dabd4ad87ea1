# Lists the examples that RSpec runs, in a folder beside this file. It changes nothing about how they run.
if ENV["LOOPGATE_TESTING"] != __dir__
  ENV["LOOPGATE_TESTING"] = __dir__
  path = File.join(__dir__, "reports", format("%020d-%d", Time.now.to_f * 1e9, Process.pid))
  RSpec::Core::Reporter.prepend(Module.new do
    define_method(:finish) do
      result = super()
      next result unless equal?(RSpec.configuration.reporter)

      require "json"
      lines = examples.map do |example|
        ran = example.execution_result
        { name: "#{example.metadata[:rerun_file_path].to_s.sub('./', '')} > #{example.full_description}".scrub,
          outcome: { passed: "passed", failed: "failed" }.fetch(ran.status, "skipped"),
          message: ran.exception && "#{ran.exception.message.strip}\n#{example.location}".scrub }
      end
      File.write(path, [{ runner: "RSpec" }, *lines, { end: true }].map { |line| JSON.generate(line) + "\n" }.join)
      result
    rescue SystemCallError, EncodingError, JSON::JSONError
      result
    end
  end)
end
