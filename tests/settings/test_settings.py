import pytest

from weblode.base.errors import WeblodeError
from weblode.settings import Settings


def test_an_empty_home_has_the_defaults(home):
    assert home.settings() == Settings()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_settings_as_editors_save_them(home, encoding):
    home.settings_file.write_bytes('# 访问日志的位置\r\n[logs]\r\npath = "日志/*.log"\r\n'.encode(encoding))
    assert home.settings().logs.path == "日志/*.log"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[crawl]\ndealy = 1", r"no setting crawl.dealy \(did you mean crawl.delay\?\)"),
        ("delay = 1", r"did you mean crawl.delay"),
        ("[intrests]\nwindow_days = 1", r"did you mean interests\?"),
        ("[interests]\nwindow_days = 0", "interests.window_days: .* greater than or equal to 1"),
        ('[logs]\nencoding = "chinese?!x"', "logs.encoding: not an encoding"),
        ('zone = "Beijing"', "zone: invalid timezone"),
        ("zone = Asia/Shanghai", "not valid TOML: .*line 1"),
    ],
)
def test_a_wrong_setting_is_named(home, text, message):
    home.settings_file.write_text(text)
    with pytest.raises(WeblodeError, match=message):
        home.settings()


def test_a_secret_is_stable_and_private(home):
    assert home.reader_key() == home.reader_key() != home.secret("another").encode()
    assert (home.path / "secrets" / "reader-key").stat().st_mode & 0o077 == 0


def test_settings_copied_from_a_page_are_read(home):
    home.settings_file.write_bytes("[crawl]\r\u3000delay\u00a0=\u00a02\r".encode())
    assert home.settings().crawl.delay == 2


@pytest.mark.parametrize("url", ["postgresql://a:secret@db/weblode", "postgresql://a@db/weblode?password=secret"])
def test_a_password_in_the_settings_is_refused_and_not_repeated(home, url):
    home.settings_file.write_text(f'[warehouse]\nurl = "{url}"')
    with pytest.raises(WeblodeError, match="leave the password out") as raised:
        home.settings()
    assert "secret" not in str(raised.value)
