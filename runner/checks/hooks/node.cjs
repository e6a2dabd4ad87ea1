// Lists the tests that node --test, Jest and Vitest run, in a folder beside this file. It changes nothing about how they run,
// but for the files that Jest and Vitest leave out where LOOPGATE_ONLY asks for that.
'use strict'
const fs = require('fs')
const path = require('path')

const tests = []
let file, ended
let failures = 0

// start keeps a runner that the tests start out of the list.
function start (runner, collect) {
  if (file !== undefined) return
  process.env.LOOPGATE_TESTING = __dirname
  process.env.NODE_OPTIONS = (process.env.NODE_OPTIONS || '').split(`--require ${__filename}`).join('').trim()
  if (!process.env.NODE_OPTIONS) delete process.env.NODE_OPTIONS
  file = path.join(__dirname, 'reports', `0${Date.now()}000000-${process.pid}`)
  const { appendFileSync } = fs
  const write = (lines) => appendFileSync(file, lines.map((line) => JSON.stringify(line) + '\n').join(''))
  try { write([{ runner }]) } catch (_) { return }
  process.on('exit', () => {
    try {
      if (collect) collect()
      write(tests.concat(ended ? [{ end: true }] : []))
    } catch (_) {}
  })
}

function add (names, outcome, message, broken) {
  tests.push({ name: names.filter(Boolean).join(' > '), outcome, broken, message: outcome === 'failed' ? String(message).slice(0, ++failures < 1000 ? 4000 : 200) : undefined })
}

const explain = (error) => (error && (error.stack || error.message)) || error

// wanted lists the only test files that need to run. LOOPGATE_ONLY has their names in base64, and then their folder.
function wanted () {
  const [, names, root] = /^(\S+) (.+)$/s.exec(process.env.LOOPGATE_ONLY || '') || []
  const underCoverageTool = process.env.NODE_V8_COVERAGE || process.env.NYC_CONFIG
  if (!names || underCoverageTool) return []
  const files = Buffer.from(names, 'base64').toString().split('\0').map((name) => path.join(root, name))
  return files.filter((file) => fs.existsSync(file)).map((file) => fs.realpathSync(file))
}

// narrow leaves a runner's list whole unless each wanted file is in it: one that is not may be loaded by any other.
// No caller narrows a run that measures coverage, whose threshold would fail for want of the other tests.
function narrow (list, fileOf, isNeeded = () => false) {
  const files = wanted()
  if (files.length === 0 || !files.every((file) => list.some((item) => fileOf(item) === file))) return list
  return list.filter((item) => files.includes(fileOf(item)) || isNeeded(item))
}

// Node's runner emits each result on a stream, whichever reporters there are.
function watchNode () {
  const { Readable } = require('stream')
  const emit = Readable.prototype.emit
  const open = []
  function take (type, data) {
    start('node --test')
    ended = true
    if (type === 'test:start') {
      open[data.nesting] = { name: data.name, from: tests.length }
      return
    }
    const { error, type: kind } = data.details || {}
    const from = open[data.nesting] ? open[data.nesting].from : tests.length
    const source = (data.file || '').replace(/^file:\/\//, '')
    const isFile = data.nesting === 0 && (path.resolve(data.name) === source || (!source && path.isAbsolute(data.name)))
    const names = isFile ? [path.resolve(data.name)] : [source, ...open.slice(0, data.nesting).map((parent) => parent.name), data.name]
    const marked = (mark) => mark !== undefined && mark !== false
    if (marked(data.todo) || marked(data.skip)) {
      for (const inner of tests.slice(from)) Object.assign(inner, { outcome: 'skipped', message: undefined })
      add(names, 'skipped')
    } else if (type === 'test:pass') {
      if (kind !== 'suite') add(names, 'passed')
    } else if (kind !== 'suite' || !error || error.failureType !== 'subtestsFailed') {
      add(names, 'failed', explain(error && error.cause) || explain(error), isFile || kind === 'suite')
    }
  }
  Object.defineProperty(Readable.prototype, 'emit', {
    configurable: true,
    writable: true,
    value: function (type, data) {
      if ((type === 'test:start' || type === 'test:pass' || type === 'test:fail') && this.constructor.name === 'TestsStream') {
        try { take(type, data) } catch (_) {}
      }
      return emit.apply(this, arguments)
    }
  })
}

// Jest shows its config to the class that finds its files, and then passes them all through a sequencer.
// A project with a sequencer of its own may depend on the order of its files.
function narrowJest ({ SearchSource }) {
  if (!SearchSource || wanted().length === 0) return
  const find = SearchSource.prototype.getTestPaths
  SearchSource.prototype.getTestPaths = function (config) {
    SearchSource.prototype.getTestPaths = find
    if (!config.collectCoverage && String(config.testSequencer).includes('/@jest/test-sequencer/')) {
      const { prototype } = require(config.testSequencer).default
      const sort = prototype.sort
      prototype.sort = function (list) { return sort.call(this, narrow(list, (test) => test.path)) }
    }
    return find.apply(this, arguments)
  }
}

// Jest adds up each file's results with one function, whichever reporters there are.
function watchJest () {
  const Module = require('module')
  const load = Module._load
  const wrappers = {
    '@jest/core': ['runCLI', (run, core) => (...args) => {
      narrowJest(core)
      if (!args[0].clearCache && !args[0].showConfig) start('Jest')
      return run(...args).finally(() => { ended = true })
    }],
    '@jest/test-result': ['addResult', (addResult) => (all, result) => {
      for (const test of result.testResults || []) {
        const outcome = test.status === 'passed' || test.status === 'failed' ? test.status : 'skipped'
        add([result.testFilePath, ...test.ancestorTitles, test.title], outcome, (test.failureMessages || []).join('\n'))
      }
      if (result.testExecError) add([result.testFilePath], 'failed', `${result.testExecError.message}\n${result.failureMessage}`.trim(), true)
      return addResult(all, result)
    }]
  }
  Module._load = function (request) {
    const loaded = load.apply(this, arguments)
    if (request !== '@jest/core' && request !== '@jest/test-result') return loaded
    const [name, wrap] = wrappers[request]
    return Object.create(loaded, { [name]: { enumerable: true, get: () => wrap(loaded[name], loaded) } })
  }
}

// Files that share their globals may need each other. The check of types stays, as it covers the wanted files too.
function narrowVitest (list, config) {
  const isIsolated = ({ project }) => project && project.config.isolate !== false &&
    Object.values(project.config.poolOptions || {}).every((pool) => !pool || pool.isolate !== false)
  if (wanted().length === 0 || config.coverage.enabled || !list.every(isIsolated)) return list
  return narrow(list, (spec) => spec.moduleId, (spec) => spec.pool === 'typescript')
}

// Vitest hands itself to the class that orders its files. An added reporter would replace those of its config.
function watchVitest (entry) {
  function collect (task, names) {
    const { state, errors = [] } = task.result || {}
    const message = errors.map((error) => `${error.message}\n${error.diff || ''}\n${error.stack || ''}`).join('\n')
    if (task.tasks) {
      if (errors.length > 0) add(names, 'failed', message, true)
      for (const inner of task.tasks) collect(inner, [...names, inner.name])
    } else {
      add(names, { pass: 'passed', fail: 'failed' }[state] || 'skipped', message)
    }
  }
  import(require('url').pathToFileURL(path.join(path.dirname(entry), 'dist/node.js')).href).then(({ BaseSequencer }) => {
    const sort = BaseSequencer.prototype.sort
    BaseSequencer.prototype.sort = function (list) {
      start('Vitest', () => {
        for (const task of this.ctx.state.getFiles()) collect(task, [task.filepath, task.projectName])
        ended = true
      })
      return sort.call(this, this.constructor === BaseSequencer ? narrowVitest(list, this.ctx.config) : list)
    }
  }).catch(() => {})
}

if (process.env.LOOPGATE_TESTING !== __dirname && !process.env.NODE_TEST_CONTEXT && require('worker_threads').isMainThread) {
  let entry = process.argv[1] || ''
  try { entry = fs.realpathSync(entry) } catch (_) {}
  if (process.execArgv.includes('--test')) {
    watchNode()
    start('node --test')
    ended = true
  } else if (path.basename(entry) === 'vitest.mjs') {
    watchVitest(entry)
  } else if (/jest|scripts\/test|vue-cli-service/.test(entry.split('node_modules/').slice(1).pop() || '')) {
    watchJest()
  } else if (/test|spec/i.test(path.relative('.', entry)) && !entry.includes('node_modules')) {
    watchNode()
  }
}
