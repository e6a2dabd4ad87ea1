<?php
// Has PHPUnit write JUnit XML to a folder beside this file, unless it was told where to write that.
if (basename($_SERVER['argv'][0] ?? '', '.phar') === 'phpunit' && getenv('LOOPGATE_TESTING') !== __DIR__) {
    putenv('LOOPGATE_TESTING=' . __DIR__);
    if (!preg_grep('/^--log-junit/', $_SERVER['argv'])) {
        array_splice($_SERVER['argv'], 1, 0, ['--log-junit', sprintf('%s/reports/%020d-%d.xml', __DIR__, microtime(true) * 1e9, getmypid())]);
    }
}
