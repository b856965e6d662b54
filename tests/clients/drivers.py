"""Debian's asyncpg, psycopg2 and SQLAlchemy against the server that PGHOST names.

It also passes on PostgreSQL, which is where the expected values come from.
"""
import asyncio
import datetime
import decimal
import unittest

import asyncpg
import psycopg2
import sqlalchemy
from sqlalchemy import orm
from sqlalchemy.ext.asyncio import create_async_engine

SCHEMA = """
CREATE SCHEMA shop;
CREATE TABLE shop.customer (id int PRIMARY KEY);
CREATE TABLE shop.sale (
    id int, day date NOT NULL, customer int REFERENCES shop.customer, price numeric CHECK (price > 0),
    note text NOT NULL DEFAULT '', PRIMARY KEY (id, day)
) PARTITION BY RANGE (day);
CREATE TABLE shop.sale_1 PARTITION OF shop.sale FOR VALUES FROM ('2026-01-01') TO ('2026-02-01');
INSERT INTO shop.customer VALUES (1);
INSERT INTO shop.sale VALUES (1, '2026-01-05', 1, 2.5), (2, '2026-01-05', NULL, NULL);
"""


def setUpModule():
    with psycopg2.connect("") as connection:
        connection.cursor().execute(SCHEMA)


class Asyncpg(unittest.IsolatedAsyncioTestCase):
    async def asyncSetUp(self):
        self.pool = await asyncpg.create_pool(
            min_size=2, max_size=2, server_settings={"application_name": "pool", "app.tenant": "1"}
        )
        self.addAsyncCleanup(self.pool.close)

    async def test_more_tasks_than_connections(self):
        query = "SELECT price * $1 FROM shop.sale WHERE id = 1 AND day = $2"
        day = datetime.date(2026, 1, 5)
        prices = await asyncio.gather(*(self.pool.fetchval(query, n, day) for n in range(8)))
        self.assertEqual(prices, [decimal.Decimal("2.5") * n for n in range(8)])

    async def test_a_returned_connection_is_reset(self):
        async with self.pool.acquire() as connection:
            await connection.execute("SET app.tenant = 2; SELECT pg_advisory_lock(7)")
        async with self.pool.acquire() as first, self.pool.acquire() as second:
            for connection in (first, second):
                self.assertEqual(await connection.fetchval("SHOW app.tenant"), "1")
                self.assertTrue(await connection.fetchval("SELECT pg_try_advisory_xact_lock(7)"))

    async def test_a_prepared_statement_is_listed(self):
        async with self.pool.acquire() as connection:
            statement = await connection.prepare("SELECT $1::int + 1", name="next")
            self.assertEqual(await statement.fetchval(1), 2)
            row = await connection.fetchrow(
                "SELECT statement, parameter_types::text, from_sql FROM pg_prepared_statements"
                " WHERE name = 'next'"
            )
        self.assertEqual(tuple(row), ("SELECT $1::int + 1", "{integer}", False))

    async def test_a_running_statement_is_seen_and_cancelled(self):
        sleep = "SELECT pg_sleep($1)"
        async with self.pool.acquire() as sleeper, self.pool.acquire() as watcher:
            for _ in range(3):
                await sleeper.fetch(sleep, 0)
            sleeping = asyncio.create_task(sleeper.fetch(sleep, 60))
            while not await watcher.fetchval(
                "SELECT pg_cancel_backend(pid) FROM pg_stat_activity"
                " WHERE state = 'active' AND application_name = 'pool' AND query = $1",
                sleep,
            ):
                await asyncio.sleep(0.01)
            with self.assertRaises(asyncpg.QueryCanceledError):
                await sleeping


class ErrorFields(unittest.TestCase):
    CASES = {
        "INSERT INTO shop.sale VALUES (1, '2026-01-05')": ("sale_1", None, "sale_1_pkey"),
        "INSERT INTO shop.sale VALUES (3, '2027-01-05')": ("sale", None, None),
        "INSERT INTO shop.sale_1 VALUES (3, '2027-01-05')": ("sale_1", None, None),
        "UPDATE shop.sale SET note = NULL": ("sale_1", "note", None),
        "UPDATE shop.sale SET price = 0": ("sale_1", None, "sale_price_check"),
        "UPDATE shop.sale SET customer = 9": ("sale_1", None, "sale_customer_fkey"),
        "DELETE FROM shop.customer": ("sale", None, "sale_customer_fkey"),
        "ALTER TABLE shop.sale ALTER price SET NOT NULL": ("sale_1", "price", None),
        "ALTER TABLE shop.sale ADD CONSTRAINT big CHECK (id > 5)": ("sale_1", None, "big"),
        "ALTER TABLE shop.sale_1 ADD CONSTRAINT f FOREIGN KEY (id) REFERENCES shop.customer":
            ("sale_1", None, "f"),
        "CREATE UNIQUE INDEX daily ON shop.sale_1 (day)": ("sale_1", None, "daily"),
        "ALTER TABLE shop.sale DETACH PARTITION shop.sale_1;"
        " ALTER TABLE shop.sale ATTACH PARTITION shop.sale_1"
        " FOR VALUES FROM ('2027-01-01') TO (MAXVALUE)": ("sale_1", None, None),
    }

    def test_a_violation_names_its_subject(self):
        connection = psycopg2.connect("")
        self.addCleanup(connection.close)
        for sql, expected in self.CASES.items():
            with self.subTest(sql):
                with self.assertRaises(psycopg2.IntegrityError) as caught, connection:
                    connection.cursor().execute(sql)
                fields = caught.exception.diag
                self.assertEqual(
                    (fields.schema_name, fields.table_name, fields.column_name, fields.constraint_name),
                    ("shop", *expected),
                )


class SqlAlchemy(unittest.IsolatedAsyncioTestCase):
    def test_a_mapped_class_over_psycopg2(self):
        base = orm.declarative_base()

        class Note(base):
            __tablename__ = "note"
            id = sqlalchemy.Column(sqlalchemy.Integer, primary_key=True)
            body = sqlalchemy.Column(sqlalchemy.String(20), nullable=False, index=True)

        engine = sqlalchemy.create_engine("postgresql+psycopg2://", pool_pre_ping=True)
        self.addCleanup(engine.dispose)
        base.metadata.create_all(engine)
        with orm.Session(engine) as session:
            session.add_all([Note(body="one"), Note(body="two")])
            session.commit()
            self.assertEqual(session.query(Note).filter_by(body="two").one().id, 2)
        self.assertEqual(sqlalchemy.inspect(engine).get_table_names(), ["note"])
        base.metadata.drop_all(engine)

    async def test_a_query_over_asyncpg(self):
        engine = create_async_engine("postgresql+asyncpg://")
        self.addAsyncCleanup(engine.dispose)
        async with engine.begin() as connection:
            count = await connection.scalar(sqlalchemy.text("SELECT count(*) FROM shop.sale"))
        self.assertEqual(count, 2)


if __name__ == "__main__":
    unittest.main()
