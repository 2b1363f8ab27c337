# One image for every service and command: docker build -f docker/Dockerfile -t wheelwatch .
FROM python:3.11.16-slim-trixie AS build
RUN python -m venv --without-pip /opt/wheelwatch
# No compiler is needed. Faust has no wheel for arm64, and installs there as plain Python.
ENV CC=false PIP_CONSTRAINT=/src/constraints.txt PIP_NO_CACHE_DIR=1
WORKDIR /src

# No service uses these, and they are large. `--build-arg LEFT_OUT=none` keeps them.
ARG LEFT_OUT="matplotlib|opencv|polars|pyarrow"

# The libraries come before the source, so that a change to it does not install them again.
COPY pyproject.toml constraints.txt ./
RUN python -c "import tomllib; print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['dependencies'], sep='\n')" \
    | grep -vE "^($LEFT_OUT)" > requirements.txt \
    && python -m pip --python /opt/wheelwatch/bin/python install --no-compile --requirement requirements.txt \
    && cd /opt/wheelwatch/lib/python*/site-packages \
    && find . -type d -name tests -prune -exec rm -r {} + \
    && python -m compileall -q -j 0 --invalidation-mode unchecked-hash .

COPY README.md ./
COPY shared shared
COPY services services
COPY docker/bin bin
RUN python -m pip --python /opt/wheelwatch/bin/python install --no-compile --no-deps . \
    && python -m compileall -q --invalidation-mode unchecked-hash /opt/wheelwatch/lib/python*/site-packages/wheelwatch* \
    && install --mode 755 bin/* /opt/wheelwatch/bin \
    && mkdir /opt/wheelwatch/kernels \
    && WHEELWATCH_KERNELS=/opt/wheelwatch/kernels /opt/wheelwatch/bin/wheelwatch warm

FROM python:3.11.16-slim-trixie
COPY --from=build /opt/wheelwatch /opt/wheelwatch
# A new volume takes the owner of the folder that it covers.
RUN install --directory --owner 10001 --group 10001 /var/lib/wheelwatch \
    /var/lib/wheelwatch/archive /var/lib/wheelwatch/secrets /var/lib/wheelwatch/spool
ENV PATH=/opt/wheelwatch/bin:$PATH \
    HOME=/tmp \
    WHEELWATCH_KERNELS=/opt/wheelwatch/kernels \
    WHEELWATCH_STORE=/var/lib/wheelwatch
USER 10001:10001
WORKDIR /tmp
ENTRYPOINT ["wheelwatch"]
CMD ["--help"]
