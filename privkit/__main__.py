"""The `privkit` command."""


def main() -> None:
    from privkit._cli.app import build_app

    build_app()(prog_name="privkit")


if __name__ == "__main__":
    main()
