//! The programs that run another command, as a table. Adding a wrapper or a package runner is one row.

use crate::options::Syntax;
use crate::word::Word;

/// How one program names the command that it runs.
#[derive(Clone, Copy)]
pub struct Wrapper {
    /// Its options. One that is not declared is assumed to take no value.
    pub syntax: Syntax,
    /// The subcommands that run something, if it has subcommands: `"run"` or `"exec, tool run"`.
    pub verbs: &'static str,
    /// How many operands of its own come before the command.
    pub operands: usize,
    /// The options with which the command still runs just as it would alone, if that is ever so.
    pub transparent: Option<&'static str>,
    /// Options whose value is shell text to run.
    pub script: &'static str,
    /// Options whose value is the folder to run in.
    pub folder: &'static str,
    /// Options with which it runs nothing.
    pub inert: &'static str,
    /// True if it joins the command's words and gives them to a shell.
    pub joins: bool,
    /// True if the command runs on another machine or in a container.
    pub remote: bool,
}

const fn wraps(options: &'static str) -> Wrapper {
    Wrapper {
        syntax: Syntax::new(options).options_first(),
        verbs: "",
        operands: 0,
        transparent: None,
        script: "",
        folder: "",
        inert: "",
        joins: false,
        remote: false,
    }
}

const fn runs(verbs: &'static str, options: &'static str) -> Wrapper {
    Wrapper {
        verbs,
        ..wraps(options)
    }
}

const fn transparent(options: &'static str) -> Wrapper {
    Wrapper {
        transparent: Some(options),
        ..wraps(options)
    }
}

pub const SSH: &str =
    "-B= -b= -c= -D= -E= -e= -F= -I= -i= -J= -L= -l= -m= -O= -o= -p= -Q= -R= -S= -W= -w=";
const NODE: &str = "-p= --package= -c= --call= -w= --workspace= --prefix= -C= --dir= --cwd= --filter= -F= --registry=";
const UV: &str = "-p= --python= --with= --with-requirements= --from= --spec= --extra= --group= --package= --project= \
                  --directory= --env-file= --index= -C= -P= -e= --environment=";
const CONTAINER: &str = "-e= --env= --env-file= -u= --user= -w= --workdir= -f= --file= -p= --project-name= --profile= \
                         --context= -H= --host= --index=";

/// The row for `program`, if it can run another command.
pub fn wrapper(program: &str) -> Option<Wrapper> {
    Some(match program {
        "timeout" | "gtimeout" => Wrapper {
            operands: 1,
            ..transparent(
                "-s= --signal= -k= --kill-after= --preserve-status --foreground -v --verbose",
            )
        },
        "nice" => transparent("-n= --adjustment= -#"),
        "stdbuf" => transparent("-i= -o= -e= --input= --output= --error="),
        "time" | "gtime" => Wrapper {
            transparent: Some("-p -v"),
            ..wraps("-p -v -f= --format= -o= --output=")
        },
        "command" => Wrapper {
            transparent: Some(""),
            inert: "-v -V",
            ..wraps("")
        },
        "env" => Wrapper {
            transparent: Some(""),
            script: "-S --split-string",
            folder: "-C --chdir",
            ..wraps("-u= --unset= -C= --chdir= -S= --split-string= -P=")
        },
        "builtin" | "noglob" | "nocorrect" | "nohup" | "setsid" | "unbuffer" | "chronic"
        | "busybox" | "toybox" | "cross-env" | "fakeroot" | "valgrind" | "torsocks" | "xcrun"
        | "arch" | "corepack" | "winpty" => wraps(""),
        "exec" => wraps("-a="),
        "ionice" => wraps("-c= -n= --class= --classdata="),
        "caffeinate" => wraps("-t= -w="),
        "taskset" | "chrt" => Wrapper {
            operands: 1,
            ..wraps("")
        },
        "strace" | "ltrace" => wraps("-e= -o= -p= -s= -u= -E= -P="),
        "xvfb-run" => wraps("-s= -n= -e= -f= --server-args="),
        "proxychains" | "proxychains4" | "env-cmd" => wraps("-f= -e="),
        "sshpass" => wraps("-p= -f= -d="),
        "flock" => Wrapper {
            operands: 1,
            script: "-c --command",
            ..wraps("-w= --timeout= -E= -c= --command=")
        },
        "watch" => Wrapper {
            joins: true,
            ..wraps("-n= --interval=")
        },
        "script" => Wrapper {
            operands: 1,
            script: "-c --command",
            ..wraps("-c= --command=")
        },
        "xargs" | "gxargs" => wraps(XARGS),
        "parallel" => Wrapper {
            joins: true,
            ..wraps("-j= --jobs= -n= -N= -S= -a= -I=")
        },

        "sudo" | "sudo-rs" => Wrapper {
            folder: "-D --chdir",
            inert: "-e --edit -l --list",
            ..wraps(
                "-u= --user= -g= --group= -h= --host= -p= --prompt= -C= -D= --chdir= -R= -T= -U= -r= -t=",
            )
        },
        "doas" | "pkexec" | "run0" => wraps("-u= --user= -C="),
        "su" | "runuser" | "sg" => Wrapper {
            operands: 1,
            script: "-c --command",
            syntax: Syntax::new("-c= --command= -s= --shell= -g= -G= -u="),
            ..wraps("")
        },
        "gosu" | "su-exec" => Wrapper {
            operands: 1,
            ..wraps("")
        },
        "chroot" => Wrapper {
            operands: 1,
            remote: true,
            ..wraps("")
        },
        "nsenter" | "unshare" | "systemd-run" => wraps("-t= --target= --unit= --property="),

        "ssh" => Wrapper {
            operands: 1,
            joins: true,
            remote: true,
            ..wraps(SSH)
        },
        "docker-compose" | "podman-compose" => Wrapper {
            operands: 1,
            remote: true,
            ..runs("exec, run", CONTAINER)
        },
        "docker" | "podman" | "nerdctl" => Wrapper {
            operands: 1,
            remote: true,
            ..runs("exec, container exec, compose exec, compose run", CONTAINER)
        },
        "kubectl" | "oc" => Wrapper {
            operands: 1,
            remote: true,
            ..runs(
                "exec",
                "-n= --namespace= -c= --container= --context= --kubeconfig=",
            )
        },
        "heroku" => Wrapper {
            remote: true,
            joins: true,
            ..runs("run", "-a= --app= -r= --remote=")
        },

        "npx" | "pnpx" | "bunx" => Wrapper {
            script: "-c --call",
            ..wraps(NODE)
        },
        "npm" => Wrapper {
            script: "-c --call",
            ..runs("exec, x", NODE)
        },
        "pnpm" | "yarn" => runs("exec, dlx", NODE),
        "bun" => runs("x", NODE),
        "uvx" => wraps(UV),
        "uv" => Wrapper {
            folder: "--directory",
            ..runs("run, tool run", UV)
        },
        "poetry" | "pipenv" | "pdm" | "hatch" | "rye" | "pipx" | "pixi" => runs("run", UV),
        "conda" | "mamba" | "micromamba" => runs("run", "-n= --name= -p= --prefix= --cwd="),
        "bundle" | "bundler" | "rbenv" | "pyenv" | "asdf" | "composer" | "opam" | "stack"
        | "cabal" | "fnm" => runs("exec", ""),
        "microk8s" | "k3s" | "fvm" | "lvm" => wraps(""),
        "nvm" => Wrapper {
            operands: 1,
            ..runs("exec", "")
        },
        "rustup" => Wrapper {
            operands: 1,
            ..runs("run", "")
        },
        "direnv" | "aws-vault" | "mise" => Wrapper {
            operands: 1,
            ..runs("exec, x", "-d= --duration=")
        },
        "dotenv" => wraps("-e= -f= -v= -c=?"),
        "dotenvx" | "doppler" | "op" | "infisical" | "railway" | "devbox" | "volta" => runs(
            "run",
            "-f= --env-file= -p= --project= -c= --config= -e= --env= --node=",
        ),
        "nix-shell" => Wrapper {
            script: "--run --command",
            syntax: Syntax::new("--run= --command="),
            operands: usize::MAX,
            ..wraps("")
        },
        _ => return None,
    })
}

const XARGS: &str = "-a= --arg-file= -d= --delimiter= -E= -I= -i=? --replace=? -J= -L= -l=? -n= --max-args= -P= \
                         --max-procs= -s= -e=?";

/// The command in `yarn NAME`, `pnpm run NAME` or `yarn workspace web NAME`, if it is a package's program.
pub fn package_command(args: &[Word]) -> Option<&[Word]> {
    let mut rest = Syntax::new(NODE).options_first().read(args).rest;
    for (verb, words) in [("workspace", 2), ("run", 1)] {
        if rest.first()?.text == verb {
            rest = rest.get(words..)?;
        }
    }
    is_package_program(&rest.first()?.text).then_some(rest)
}

/// Whether `name` is a well-known package's program, and not a script.
fn is_package_program(name: &str) -> bool {
    matches!(
        name,
        "prisma"
            | "wrangler"
            | "vercel"
            | "netlify"
            | "firebase"
            | "cdk"
            | "sls"
            | "serverless"
            | "sst"
            | "eas"
            | "changeset"
            | "lerna"
            | "vsce"
            | "semantic-release"
            | "release-it"
            | "supabase"
            | "drizzle-kit"
            | "sequelize"
            | "sequelize-cli"
            | "knex"
            | "typeorm"
            | "rimraf"
            | "mikro-orm"
            | "nx"
            | "np"
            | "ovsx"
            | "jsr"
            | "convex"
            | "amplify"
            | "cdktf"
            | "docusaurus"
            | "surge"
            | "gh-pages"
    )
}

/// The program that a command's first word names, whether as a path or as a runner's package.
pub fn program(word: &str) -> &str {
    let version = word
        .rfind(['@', '='])
        .filter(|at| *at > 0 && !word.get(*at..).unwrap_or("").contains('/'));
    let package = version
        .and_then(|at| word.get(..at))
        .unwrap_or(word)
        .trim_end_matches('=');
    match package {
        _ if package.starts_with("/etc/init.d/") || package.starts_with("/etc/rc.d/") => "service",
        "aws-cdk" => "cdk",
        "netlify-cli" => "netlify",
        "firebase-tools" => "firebase",
        "eas-cli" => "eas",
        "dotenv-cli" => "dotenv",
        "@changesets/cli" => "changeset",
        "@railway/cli" => "railway",
        _ => crate::path::name(package),
    }
}
